// Selections, sources, causes and pulses, as the server carries them.
#include <gmock/gmock.h>

#include <chrono>
#include <optional>
#include <string>

#include "host/host_fixture.h"
#include "host/storage_fixture.h"

namespace tickwell::host {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Units 1 to 3 stand at x = 0, 3 and 9, and rock 4, which has no attributes, at 1.
std::string Arena(const std::string& more = "") {
  return "{" + more + R"(
    schemas: {vital: {attributes: [{name: 'Health', initial: 10}, {name: 'Armor'}]}},
    effects: [
      {name: 'bleed', duration: '4s', every: '1s', add: [{attribute: 'Health', amount: -4}],
       stacking: 'STACKING_PER_SOURCE'},
      {name: 'gear', modifiers: [{target: 'Armor', value_bonus: 5}]},
      {name: 'fast', every: '0.001s', add: [{attribute: 'Armor', amount: 1}]}],
    entity_configs: [
      {name: 'unit', attributes: {}, thresholds: [{name: 'dead', attribute: 'Health', at_most: 0, despawn: true}]},
      {name: 'rock'}],
    entities: [{entity_config: 'unit', count: 3, positions: {x: [0, 3, 9]}},
               {entity_config: 'rock', positions: {x: [1]}}]})";
}

template <typename Request, typename Response>
Result<Response> Call(TestHost& server, const std::string& json) {
  Response response;
  TICKWELL_RETURN_IF_ERROR(server.Run(JobFor(FromJson<Request>(json), response)));
  response.clear_header();
  return response;
}
constexpr auto kModify = Call<v1::ModifyRequest, v1::ModifyResponse>;
constexpr auto kDespawn = Call<v1::DespawnRequest, v1::DespawnResponse>;
constexpr auto kQuery = Call<v1::QueryRequest, v1::QueryResponse>;

class InAnArena : public HostFixture {
 protected:
  InAnArena() { Must(Create("", Arena())); }
};

TEST_F(InAnArena, AWriteBySelectionLeavesOutThoseWithoutAttributesAndADespawnDoesNot) {
  EXPECT_THAT(
      Must(kModify(*this,
                   "{select: {near: {radius: 3}}, add: [{attribute: 'Health', values: [5]}], "
                   "return_attributes: ['Health']}")),
      IsMessage(
          "{ids: [1, 2], columns: [{attribute: 'Health', values: [15, 15]}], selected_count: 2}"));
  Must(Send<v1::MoveRequest, v1::MoveResponse>("{ids: [1, 3], positions: {x: [50, 2]}}"));
  EXPECT_EQ(Must(kDespawn(*this, "{select: {near: {radius: 2}}}")).selected_count(), 2);
  EXPECT_THAT(Must(kQuery(*this, "{without_attributes: true}")).ids(), ElementsAre(1, 2));
}

TEST_F(InAnArena, ASelectionMayBeEmptyButNotMalformed) {
  Must(kModify(*this,
               "{select: {where: [{has_effect: 'gear'}]}, require: [{lacks_effect: 'gear'}]}"));
  EXPECT_THAT(kModify(*this, "{select: {ids: [99]}, require: [{lacks_effect: 'geer'}]}"),
              IsInvalid("require[0]", "`gear`"));
  EXPECT_THAT(kModify(*this, "{select: {where: [{has_effect: 'geer'}]}}"),
              IsInvalid("select.where[0].has_effect"));
  EXPECT_THAT(kModify(*this, "{select: {all: true}, ids: [1]}"), IsInvalid("inside `select`"));
  EXPECT_THAT(
      kModify(*this, "{select: {all: true}, set: [{attribute: 'Health', values: [1, 2, 3]}]}"),
      IsInvalid("set[0].values", "give one"));
}

TEST_F(InAnArena, AnOrderedQueryGivesItsFirstAndHasNoPages) {
  Must(kModify(*this, "{ids: [2], set: [{attribute: 'Health', values: [3]}]}"));
  EXPECT_THAT(
      Must(kQuery(*this,
                  "{without_attributes: true, page_size: 2, order_by: {attribute: 'Health'}}")),
      IsMessage("{ids: [2, 1]}"));
  EXPECT_THAT(kQuery(*this, "{page_token: '1', order_by: {attribute: 'Health'}}"),
              IsInvalid("page_token"));
  EXPECT_THAT(kQuery(*this, "{summarize: true, order_by: {attribute: 'Health'}}"),
              IsInvalid("order_by"));
}

TEST_F(InAnArena, AWatcherOfStateHearsOfAPulseThatRaisesNoEvent) {
  Must(kModify(*this, "{ids: [1], apply_effects: [{name: 'bleed'}]}"));
  const auto stream = Must(host_.Watch(FromJson<v1::WatchRequest>("{ids: [1], with_state: true}")));
  v1::WatchResponse message;
  Must(Await([&](const Done& done) { stream->Next(message, done); }));
  Must(Step("{delta: '1s'}"));
  Must(Await([&](const Done& done) { stream->Next(message, done); }));
  EXPECT_EQ(message.entities(0).attributes().at("Health"), 6);
}

TEST_F(InAnArena, OneLongFrameOverFastPulsesLetsOthersInAndCanBeCancelledWithoutATrace) {
  Must(Create("other"));
  Must(kModify(*this, "{select: {entity_configs: ['unit']}, apply_effects: [{name: 'fast'}]}"));
  const std::uint64_t hash = GetWorld().hash();
  clock_.SetCostOfALook(50ms);
  const auto request = FromJson<v1::StepRequest>("{delta: '999s'}");
  v1::StepResponse response;
  std::optional<Status> outcome;
  host_.Submit("", JobFor(request, response), Into(outcome),
               [&, looks = 0]() mutable { return looks++ > 0; });
  host_.Submit(
      "other", [&](calls::WorldState&) { return outcome.value_or(Status()); },
      [](const Status& status) { Must(status); });
  RunUntilIdle();
  EXPECT_THAT(outcome.value(), IsRefused(StatusCode::kCancelled, "after 0 of its frames"));
  EXPECT_EQ(GetWorld().hash(), hash);
  Must(Step("{delta: '20s'}"));
  EXPECT_THAT(Must(kQuery(*this, "{attributes: ['Armor']}")).columns(0).values(),
              testing::Each(20'000));
}

TEST_F(InAnArena, ANewConfigListsTheChangesToTestsAmountsAndStartingEffects) {
  v1::UpdateConfigRequest request;
  v1::UpdateConfigResponse response;
  v1::WorldConfig& config = *request.mutable_config() = FromJson<v1::WorldConfig>(Arena());
  config.mutable_effects(0)->add_while_()->set_lacks_effect("gear");
  config.mutable_entity_configs(0)->add_effects("gear");
  Must(Run(JobFor(request, response)));
  EXPECT_THAT(response.changes(),
              ElementsAre(R"(entity_configs[unit].effects: [] -> ["gear"])",
                          R"(effects[bleed].while: [] -> [{ lacks_effect: "gear" }])"));
}

TEST_F(InAnArena, ANewInitialValueSaysThatItLeavesTheLivingAlone) {
  v1::UpdateConfigRequest request;
  v1::UpdateConfigResponse response;
  v1::WorldConfig& config = *request.mutable_config() = FromJson<v1::WorldConfig>(Arena());
  config.mutable_schemas()->mutable_vital()->mutable_attributes(0)->set_initial(7);
  Must(Run(JobFor(request, response)));
  EXPECT_THAT(response.changes(),
              ElementsAre(testing::EndsWith("-> 7, but living entities keep their values")));
}

TEST(ASelection, NeedsAFilterOrAll) {
  FakeClock clock;
  TestHost server(clock);
  Must(server.Create("", Arena()));
  for (const std::string select : {"{}", "{ids: []}", "{keys: [], where: []}"})
    EXPECT_THAT(kDespawn(server, "{select: " + select + "}"), IsInvalid("`all: true`"));
  EXPECT_EQ(server.GetWorld().entity_count(), 4);
  Must(kDespawn(server, "{select: {all: true}}"));
  EXPECT_EQ(server.GetWorld().entity_count(), 0);
}

TEST(ASelection, IsHeldToTheLimitOnIds) {
  FakeClock clock;
  TestHost server(clock, nullptr, {}, {.ids = 3});
  Must(server.Create("", Arena()));
  EXPECT_THAT(kDespawn(server, "{select: {all: true}}"),
              IsRefused(StatusCode::kResourceExhausted, "select"));
  EXPECT_EQ(server.GetWorld().entity_count(), 4);
}

using StoredArena = StorageFixture;

TEST_F(StoredArena, KeepsInstancesStatsAndTheCausesOfEventsInJournalOrSnapshot) {
  for (const StoragePolicy policy : {StoragePolicy(), StoragePolicy{.snapshot_bytes = 1}}) {
    Start(policy);
    Must(server_->Create("", Arena()));
    Must(kModify(*server_, "{ids: [2], source: 'ann', apply_effects: [{name: 'bleed'}]}"));
    Must(server_->Step("{delta: '2.5s'}"));
    Must(kModify(*server_,
                 "{select: {near: {radius: 5}}, source: 'bo', apply_effects: [{name: 'bleed'}, "
                 "{name: 'gear'}]}"));
    Must(kModify(*server_, "{ids: [4], source: 'cy', remove_effects: ['gear']}"));
    Must(server_->Step("{delta: '0.75s'}"));
    const Sight before = LookAt(*server_);

    LosePowerAndStart(policy);
    EXPECT_EQ(LookAt(*server_), before);
    const v1::WatchResponse kept = Must(server_->Peek("{cursor: 'oldest', types: [3, 5]}"));
    EXPECT_THAT(
        kept.events(),
        ElementsAre(
            IsMessage("{type: 5, id: 4, entity_config: 'rock', effect: 'gear', source: 'bo', "
                      "cause: {source: 'cy'}, time: '2.5s', tick: 1, by_call: true}"),
            IsMessage("{type: 3, id: 2, entity_config: 'unit', threshold: 'dead', position: {x: "
                      "3}, cause: {effect: 'bleed', source: 'ann'}, time: '3s', tick: 2}")));
    Must(server_->Delete(""));
  }
}

TEST_F(StoredArena, CatchesUpOnEveryPulseOfItsDowntime) {
  Start();
  Must(server_->Create("", Arena("clock: 'CLOCK_REALTIME', downtime: 'DOWNTIME_CATCH_UP', ")));
  Must(kModify(*server_, "{ids: [1], apply_effects: [{name: 'fast'}]}"));
  server_.reset();
  clock_.ShiftDate(1'010s);
  Start();
  EXPECT_EQ(Must(kQuery(*server_, "{attributes: ['Armor']}")).columns(0).values(0), 1'010'000);
}

}  // namespace
}  // namespace tickwell::host
