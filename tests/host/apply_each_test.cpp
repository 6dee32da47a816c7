#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "host/storage_fixture.h"
#include "support/messages.h"

namespace tickwell::host {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// Entities 1 and 2 have 10 Gold. The third is owed pulses, once time has passed.
constexpr const char* kBank = R"({
    schemas: {vital: {attributes: [{name: 'Gold', initial: 10}]}, combat: {}, support: {}},
    effects: [{name: 'dig', every: '1s', on_pulse: [{add: [{attribute: 'Gold', amount: 1}]}]}],
    entity_configs: [{name: 'purse', attributes: {}},
      {name: 'mine', attributes: {}, effects: ['dig'],
       simulation_lod: {variable_ticking: true, off: {policy: 'OFF_POLICY_DEFER'}}}],
    entities: [{entity_config: 'purse', count: 2}, {entity_config: 'mine'}]})";

// The payee is paid first, so that a refusal has something to take back.
std::string Payment(int amount, const std::string& id = "", int payee = 2) {
  return fmt::format(R"({{request_id: '{1}', commands: [
      {{modify: {{ids: [{2}], add: [{{attribute: 'Gold', values: [{0}]}}]}}}},
      {{modify: {{ids: [1], require: [{{attribute: 'Gold', at_least: {0}}}],
                 add: [{{attribute: 'Gold', values: [-{0}]}}], return_attributes: ['Gold']}}}}]}})",
                     amount, id, payee);
}

std::vector<StatusCode> CodesOf(const v1::ApplyEachResponse& reply) {
  std::vector<StatusCode> codes;
  for (const auto& result : reply.results())
    codes.push_back(static_cast<StatusCode>(result.code()));
  return codes;
}

class ApplyEach : public StorageFixture {
 protected:
  using enum StatusCode;

  void SetUp() override {
    Start();
    Must(server_->Create("", kBank));
  }

  void Begin(const std::vector<std::string>& transactions, const IsAbandoned& is_abandoned = {}) {
    request_.Clear();
    for (const std::string& json : transactions)
      *request_.add_transactions() = FromJson<v1::ApplyRequest>(json);
    reply_.Clear();
    outcome_.reset();
    server_->host_.Submit("", JobFor(request_, reply_), TestHost::Into(outcome_), is_abandoned);
  }

  Result<v1::ApplyEachResponse> Finish() {
    server_->RunUntilIdle();
    TICKWELL_RETURN_IF_ERROR(outcome_.value());
    return reply_;
  }

  Result<v1::ApplyEachResponse> Send(const std::vector<std::string>& transactions) {
    Begin(transactions);
    return Finish();
  }

  v1::ApplyEachRequest request_;
  v1::ApplyEachResponse reply_;
  std::optional<Status> outcome_;
};

TEST_F(ApplyEach, LetsEachStandOrFallAloneWithOneSync) {
  const std::uint64_t syncs = files_.syncs();
  const auto reply = Must(Send({Payment(6), Payment(6), Payment(4), "{commands: [{step: {}}]}"}));
  EXPECT_EQ(files_.syncs(), syncs + 1);
  EXPECT_THAT(CodesOf(reply), ElementsAre(kOk, kFailedPrecondition, kOk, kOk));
  EXPECT_THAT(reply.results(1).message(), HasSubstr("commands[1]: require[0]"));
  EXPECT_EQ(reply.results(1).results_size(), 0);
  EXPECT_EQ(reply.results(2).header().sequence(), 2);
  EXPECT_EQ(reply.results(2).results(1).modify().columns(0).values(0), 0);
  EXPECT_EQ(reply.header().sequence(), 3);
  EXPECT_EQ(reply.header().tick(), 1);

  const Sight before = LookAt(*server_);
  LosePowerAndStart();
  EXPECT_EQ(LookAt(*server_), before);
  EXPECT_EQ(server_->ValueOf(2, "Gold"), 20);
}

TEST_F(ApplyEach, SharesItsRequestIdsWithApplyAndKeepsThemThroughARestart) {
  const auto first =
      Must(Send({Payment(1, "a"), Payment(1, "a"), Payment(2, "a"), Payment(1, "b")}));
  EXPECT_THAT(CodesOf(first), ElementsAre(kOk, kOk, kInvalidArgument, kOk));
  LosePowerAndStart();
  EXPECT_EQ(Must(Send({Payment(1, "a")})).results(0).DebugString(), first.results(0).DebugString());
  Must(server_->Send<v1::ApplyRequest, v1::ApplyResponse>(Payment(1, "b")));
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 8);
}

TEST_F(ApplyEach, MakesNoRefusedTransactionAfterThoseThatFollowedIt) {
  const std::string lane = "~" + std::string(24, 'a') + ".1.";
  const std::string refill = "{modify: {ids: [1], set: [{attribute: 'Gold', values: [50]}]}}";
  const std::vector<std::vector<std::string>> calls = {
      {Payment(20, lane + "0"), Payment(1, lane + "1", 9),
       "{request_id: '" + lane + "2', commands: [" + refill + "]}"},
      {Payment(60, "a"), Payment(1, "b", 9), "{request_id: 'c', commands: [{step: {}}]}"}};
  for (const auto& call : calls) {
    EXPECT_THAT(CodesOf(Must(Send(call))), ElementsAre(kFailedPrecondition, kNotFound, kOk));
    Must(Send({"{commands: [{modify: {ids: [1], set: [{attribute: 'Gold', values: [60]}]}}]}"}));
    LosePowerAndStart();
    EXPECT_THAT(CodesOf(Must(Send(call))), ElementsAre(kFailedPrecondition, kNotFound, kOk));
    EXPECT_EQ(server_->ValueOf(2, "Gold"), 10);
    Must(Send({"{commands: [" + refill + "]}"}));
  }
}

TEST_F(ApplyEach, MakesANewTransactionThatStandsBeforeARepeat) {
  Must(Send({Payment(1, "old")}));
  EXPECT_THAT(CodesOf(Must(Send({Payment(1, "new"), Payment(1, "old")}))), ElementsAre(kOk, kOk));
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 8);
}

TEST_F(ApplyEach, RunsToItsEndOnceItHasMadeAChange) {
  Must(server_->Step("{delta: '2592000s'}"));
  Begin({Payment(1), Payment(1, "", 3), "{world: 'default'}"},
        [&] { return reply_.results_size() > 0; });
  EXPECT_THAT(CodesOf(Must(Finish())), ElementsAre(kOk, kOk, kOk));
}

TEST_F(ApplyEach, RefusesOnlyTheTransactionThatCannotStandThere) {
  const auto reply =
      Must(Send({"{commands: [{step: {}}]}", "{world: 'other'}",
                 "{commands: [{export_entities: {ids: [2], despawn: true}}]}", Payment(1)}));
  EXPECT_THAT(CodesOf(reply),
              ElementsAre(kInvalidArgument, kInvalidArgument, kInvalidArgument, kOk));
  EXPECT_THAT(reply.results(0).message(), HasSubstr("only the last transaction"));
  EXPECT_THAT(reply.results(2).message(), HasSubstr("request_id: is missing"));
  EXPECT_EQ(Must(Send({})).header().sequence(), 1);
}

TEST_F(ApplyEach, IsRefusedWholePastItsLimit) {
  EXPECT_THAT(Send(std::vector<std::string>(10'001, "{}")), IsRefused(kResourceExhausted, "10000"));
  EXPECT_EQ(server_->GetWorld().header().sequence(), 0);
}

TEST_F(ApplyEach, OmitsResultsThatDoNotFitAndGivesThemToARepeat) {
  Must(Send({"{commands: [{spawn: {entity_config: 'purse', count: 80000}}]}"}));
  std::vector<std::string> reads;
  for (const char* id : {"a", "b", "c", "d", "e", "f"}) {
    reads.push_back(fmt::format(R"({{request_id: '{}', commands: [{{modify: {{
        select: {{entity_configs: ['purse']}}, return_attributes: ['Gold']}}}}]}})",
                                id));
  }
  const auto reply = Must(Send(reads));
  EXPECT_LT(reply.ByteSizeLong(), 4 << 20);
  EXPECT_FALSE(reply.results(0).omitted());
  EXPECT_THAT(reply.results(5), IsMessage("{header: {time: '0s', sequence: 7}, omitted: true}"));
  const auto repeat = Must(Send({reads[5]}));
  EXPECT_EQ(repeat.results(0).results(0).modify().ids_size(), 80'002);
  EXPECT_EQ(repeat.header().sequence(), 7);
}

TEST_F(ApplyEach, MakesEachOnceThoughOneTakesManySlices) {
  Must(server_->Step("{delta: '2592000s'}"));
  EXPECT_THAT(CodesOf(Must(Send({Payment(1), Payment(1, "", 3), Payment(1)}))),
              ElementsAre(kOk, kOk, kOk));
  LosePowerAndStart();
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 7);
}

TEST_F(ApplyEach, ReportsACancelledStepAsThatTransactionsOutcome) {
  clock_.SetCostOfALook(1ms);
  Begin({Payment(1), "{commands: [{step: {frames: 100000}}]}"},
        [&] { return reply_.results_size() > 0; });
  EXPECT_THAT(CodesOf(Must(Finish())), ElementsAre(kOk, kCancelled));
}

TEST_F(ApplyEach, StoresNoneIfItsWriteFails) {
  files_.SetFaults({.is_full = true});
  EXPECT_THAT(Send({Payment(1), Payment(1)}), IsRefused(kResourceExhausted));
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 10);
}

TEST_F(ApplyEach, AsksForARetryIfTheDiskFailsBetweenItsSlices) {
  Must(server_->Step("{delta: '2592000s'}"));
  const std::vector<std::string> payments = {Payment(1, "a"), Payment(1, "b", 3)};
  Begin(payments);
  server_->RunTasks(3);
  files_.SetFaults({.is_full = true});
  const auto other = FromJson<v1::ApplyRequest>(Payment(1));
  v1::ApplyResponse ignored;
  server_->host_.Submit("", JobFor(other, ignored), [](const Status& /*outcome*/) {});
  EXPECT_THAT(Finish(), IsRefused(kUnavailable, "repeat the call"));

  files_.SetFaults({});
  server_->Pass(1s);
  EXPECT_THAT(CodesOf(Must(Send(payments))), ElementsAre(kOk, kOk));
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 8);
}

}  // namespace
}  // namespace tickwell::host
