// No call and no clock may keep a world from its other callers.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <optional>
#include <string>

#include "host/storage_fixture.h"
#include "support/log_capture.h"
#include "tickwell/v1/forecast.pb.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

using namespace std::chrono_literals;

// Each mine makes an ore a second, by an action, so that its pulses must be made one by one. A
// `far` one is deferred unless a viewer is at the origin.
std::string Mines(const std::string& entity_config, int count, const std::string& more = "") {
  return "{" + more + R"(
    schemas: {vital: {attributes: [{name: 'Ore'}]}, combat: {}, support: {}},
    effects: [{name: 'dig', every: '1s', on_pulse: [{add: [{attribute: 'Ore', amount: 1}]}]}],
    entity_configs: [{name: 'near', attributes: {}, effects: ['dig']},
      {name: 'far', parent: 'near',
       simulation_lod: {variable_ticking: true, off: {policy: 'OFF_POLICY_DEFER'}}}],)" +
         fmt::format("entities: [{{entity_config: '{}', count: {}}}]}}", entity_config, count);
}

class LongWork : public StorageFixture {
 protected:
  void SetUp() override { Start(); }

  // Starts a call, and lets it run for a few slices.
  template <typename Request, typename Response>
  void Begin(const std::string& json, const IsAbandoned& is_abandoned = {}) {
    request_ = std::make_unique<Request>(FromJson<Request>(json));
    response_ = std::make_unique<Response>();
    outcome_.reset();
    server_->host_.Submit("", JobFor(*request_, *response_), TestHost::Into(outcome_),
                          is_abandoned);
    server_->RunTasks(3);
  }

  Status Finish() {
    server_->RunUntilIdle();
    return outcome_.value();
  }

  v1::GetWorldResponse GetWorldAmidWork() {
    v1::GetWorldResponse world;
    Must(server_->SendAmidWork<v1::GetWorldRequest>("{}", &world));
    return world;
  }

  void MakeMinesOwedAMonth(int count) {
    Must(server_->Create("", Mines("far", count)));
    Must(server_->Step("{delta: '2592000s'}"));
  }

  void ExpectSameAfterRestart() {
    const Sight before = LookAt(*server_);
    Start();
    EXPECT_EQ(LookAt(*server_), before);
  }

  std::unique_ptr<calls::Message> request_;
  std::unique_ptr<calls::Message> response_;
  std::optional<Status> outcome_;
};

TEST_F(LongWork, AWriteThatCatchesUpLetsOthersPassAndLosesNoPulse) {
  MakeMinesOwedAMonth(1);
  Begin<v1::ApplyRequest, v1::ApplyResponse>(
      "{commands: [{spawn: {entity_config: 'near'}}, "
      "{modify: {ids: [1], add: [{attribute: 'Ore', values: [0.5]}]}}]}");
  EXPECT_EQ(GetWorldAmidWork().entity_count(), 1);
  EXPECT_FALSE(outcome_.has_value());
  Must(Finish());
  EXPECT_EQ(static_cast<v1::ApplyResponse&>(*response_).results_size(), 2);
  EXPECT_EQ(server_->ValueOf(1, "Ore"), 2'592'000.5);
  ExpectSameAfterRestart();
}

TEST_F(LongWork, SoDoAReloadAndAnExport) {
  MakeMinesOwedAMonth(2);
  Begin<v1::ExportEntitiesRequest, v1::ExportEntitiesResponse>("{ids: [1], despawn: true}");
  EXPECT_EQ(GetWorldAmidWork().entity_count(), 2);
  Must(Finish());
  Begin<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
      "{config: " + Mines("far", 2, "tick_rate: 5, ") + "}");
  EXPECT_EQ(GetWorldAmidWork().tick_rate(), 30);
  Must(Finish());
  EXPECT_EQ(server_->ValueOf(2, "Ore"), 2'592'000);
}

TEST_F(LongWork, AProjectionCostsOnlyWhatItFindsAndOnlyOnce) {
  MakeMinesOwedAMonth(10'000);
  const auto count_amid_work = [&](const std::string& filter) {
    v1::QueryResponse reply;
    Must(server_->SendAmidWork<v1::QueryRequest>("{projected: true, " + filter + "}", &reply));
    return reply.ids_size();
  };
  EXPECT_EQ(count_amid_work("near: {center: {x: 99}, radius: 5}"), 0);
  EXPECT_EQ(server_->ValueOf(7, "Ore"), 2'592'000);
  Must(server_->Step("{delta: '1s'}"));
  EXPECT_EQ(count_amid_work("ids: [7], where: [{attribute: 'Ore', above: 2592000}]"), 1);
}

TEST_F(LongWork, AChangeOfTierIsSlicedAndAPauseLeavesNoTraceOfIt) {
  MakeMinesOwedAMonth(3);
  Must(server_->Send<v1::UpdateViewersRequest, v1::UpdateViewersResponse>(
      "{set: [{name: 'stays'}, {name: 'goes', ttl: '0.5s'}]}"));
  const std::uint64_t hash = server_->GetWorld().hash();
  clock_.SetCostOfALook(400ms);
  Begin<v1::StepRequest, v1::StepResponse>("{delta: '1s'}");
  Must(server_->SendAmidWork<v1::PauseRequest, v1::PauseResponse>());
  EXPECT_THAT(Finish(), IsRefused(StatusCode::kCancelled, "after 0 of its frames"));
  Must(server_->Send<v1::ResumeRequest, v1::ResumeResponse>());
  EXPECT_EQ(server_->GetWorld().hash(), hash);
  Must(server_->Step("{delta: '1s'}"));
  EXPECT_EQ(server_->GetWorld().populations(1).high(), 3);
  EXPECT_EQ(server_->ValueOf(3, "Ore"), 2'592'001);
}

TEST_F(LongWork, AWorldThatCannotKeepUpLagsSaysSoAndTakesCalls) {
  Must(server_->Create("", Mines("near", 1'000, "clock: 'CLOCK_REALTIME', ")));
  Must(server_->Send<v1::SetClockRequest, v1::SetClockResponse>("{time_scale: 86400}"));
  LogCapture log;
  for (int i = 0; i < 40; ++i) {
    clock_.Advance(50ms);
    server_->RunTasks(2);
  }
  EXPECT_GT(GetWorldAmidWork().lag().seconds(), 86'400);
  EXPECT_THAT(log.Take(), testing::HasSubstr("cannot keep up"));
  Must(server_->SendAmidWork<v1::SetClockRequest, v1::SetClockResponse>("{time_scale: 1}"));
  server_->RunUntilIdle();
  const v1::GetWorldResponse world = server_->GetWorld();
  EXPECT_FALSE(world.has_lag());
  EXPECT_EQ(server_->ValueOf(1, "Ore"), world.header().time().seconds());
}

TEST_F(LongWork, ASelectionAndItsWriteDoNotUndoEachOthersWork) {
  Must(server_->Create("", R"({
    schemas: {vital: {attributes: [{name: 'Ore'}]}, combat: {}, support: {}},
    effects: [{name: 'dig', every: '1s', on_pulse: [{add: [{attribute: 'Ore', amount: 1}]}]},
              {name: 'sell', every: '21600s', add: [{attribute: 'Ore', amount: -21600}]}],
    entity_configs: [{name: 'mine', attributes: {}, effects: ['dig', 'sell'],
      thresholds: [{name: 'rich', attribute: 'Ore', at_least: 10000}],
      simulation_lod: {variable_ticking: true, off: {policy: 'OFF_POLICY_DEFER'}}}],
    entities: [{entity_config: 'mine'}]})"));
  Must(server_->Step("{delta: '2592010s'}"));
  Must(server_->Send<v1::ModifyRequest, v1::ModifyResponse>(
      "{select: {where: [{attribute: 'Ore', above: 5}]}, add: [{attribute: 'Ore', values: [1]}]}"));
  EXPECT_EQ(server_->ValueOf(1, "Ore"), 11);
}

TEST_F(LongWork, ABatchThatSpoilsItsOwnCheckpointsEndsAllTheSame) {
  std::string config = Mines("far", 1);
  config.insert(config.find("variable_ticking"), "catch_up_on_write: false, ");
  Must(server_->Create("", config));
  Must(server_->Step("{delta: '604800s'}"));
  const std::string modify = R"({modify: {select: {where: [{attribute: 'Ore', above: 5}]},
                                          add: [{attribute: 'Ore', values: [1]}]}})";
  Must(server_->Send<v1::ApplyRequest, v1::ApplyResponse>(
      fmt::format("{{commands: [{0}, {0}]}}", modify)));
  EXPECT_EQ(server_->ValueOf(1, "Ore"), 604'802);
}

TEST_F(LongWork, ACallIsRefusedIfItsEntitiesFallBehindFasterThanItWorks) {
  Must(server_->Create("", Mines("far", 1'000, "clock: 'CLOCK_REALTIME', ")));
  Must(server_->Send<v1::SetClockRequest, v1::SetClockResponse>("{time_scale: 86400}"));
  server_->Pass(1s);
  Begin<v1::ModifyRequest, v1::ModifyResponse>(
      "{select: {all: true}, add: [{attribute: 'Ore', values: [1]}]}");
  for (int turn = 0; turn < 200 && !outcome_; ++turn) {
    clock_.Advance(1s);
    server_->RunTasks(2);
  }
  EXPECT_THAT(outcome_.value(), IsRefused(StatusCode::kResourceExhausted, "pause the world"));
}

TEST_F(LongWork, ACallIsNotRefusedForOneLongStepThatPassesIt) {
  MakeMinesOwedAMonth(1);
  Begin<v1::QueryRequest, v1::QueryResponse>("{projected: true}");
  Must(server_->SendAmidWork<v1::StepRequest, v1::StepResponse>("{delta: '50000000s'}"));
  Must(Finish());
  EXPECT_EQ(static_cast<v1::QueryResponse&>(*response_).columns(0).values(0), 52'592'000);
}

TEST_F(LongWork, AStepEndsIfThereIsNoMemoryToSliceItsFrame) {
  TestHost server(clock_, nullptr, {}, {.memory = 32 << 20});
  Must(server.Create("", Mines("near", 100'000)));
  EXPECT_THAT(server.Step("{delta: '1000s'}"),
              IsRefused(StatusCode::kResourceExhausted, "after 0 of its frames", "--max-memory"));
  Must(server.Step("{delta: '2s'}"));
  EXPECT_EQ(server.ValueOf(9, "Ore"), 2);
}

TEST_F(LongWork, AFrameOfVeryManyBeatsCanBeCancelledAndLeavesNoTrace) {
  Must(server_->Create("", R"({
    effects: [{name: 'burns', aura: {effect: 'warm', radius: 2}}, {name: 'warm'}],
    entity_configs: [{name: 'fire', effects: ['burns']}, {name: 'guard', movement: {}}],
    entities: [{entity_config: 'fire'}, {entity_config: 'guard', count: 20,
                walk: {waypoints: [{x: [5]}, {x: [0]}], loop: true}}]})"));
  const std::uint64_t hash = server_->GetWorld().hash();
  clock_.SetCostOfALook(400ms);
  Begin<v1::StepRequest, v1::StepResponse>("{delta: '86400000s'}");
  Must(server_->SendAmidWork<v1::PauseRequest, v1::PauseResponse>());
  EXPECT_THAT(Finish(), IsRefused(StatusCode::kCancelled, "after 0 of its frames"));
  Must(server_->Send<v1::ResumeRequest, v1::ResumeResponse>());
  EXPECT_EQ(server_->GetWorld().hash(), hash);
  Must(server_->Step("{delta: '3600s'}"));
  ExpectSameAfterRestart();
}

TEST_F(LongWork, AllImportsOfABatchShareOneBudgetAndAForecastHasTheSame) {
  Must(server_->Create("", Mines("near", 1)));
  v1::ExportEntitiesResponse exported;
  Must(server_->Run(JobFor(FromJson<v1::ExportEntitiesRequest>("{ids: [1]}"), exported)));
  v1::ApplyRequest batch;
  v1::ApplyResponse reply;
  for (int i = 0; i < 10; ++i) {
    v1::ImportEntitiesRequest& import = *batch.add_commands()->mutable_import_entities();
    import.set_data(exported.data());
    import.mutable_elapsed()->set_seconds(5'000'000);
  }
  EXPECT_THAT(server_->Run(JobFor(batch, reply)),
              IsRefused(StatusCode::kResourceExhausted, "elapsed", "limit of work"));
  EXPECT_EQ(server_->GetWorld().entity_count(), 1);
  Must(server_->Run(JobFor(batch.commands(0).import_entities(),
                           *reply.add_results()->mutable_import_entities())));
  EXPECT_THAT((server_->Send<v1::ForecastRequest, v1::ForecastResponse>(
                  "{ids: [1], step: '5000000s', steps: 10}")),
              IsRefused(StatusCode::kResourceExhausted, "limit of work"));
}

using FastForward = LongWork;

TEST_F(FastForward, IsOneChangeOnAnyClockAndLeavesThatAsItWas) {
  Must(server_->Create("", Mines("near", 10, "clock: 'CLOCK_REALTIME', ")));
  Must(server_->Send<v1::PauseRequest, v1::PauseResponse>());
  for (int repeat = 0; repeat < 2; ++repeat) {
    Must(server_->Send<v1::FastForwardRequest, v1::FastForwardResponse>(
        "{duration: '86400s', request_id: 'day'}"));
  }
  const v1::GetWorldResponse world = server_->GetWorld();
  EXPECT_EQ(world.header().sequence(), 2);
  EXPECT_GT(world.header().tick(), 1);
  EXPECT_TRUE(world.paused());
  EXPECT_EQ(world.clock(), v1::CLOCK_REALTIME_);
  EXPECT_EQ(server_->ValueOf(1, "Ore"), 86'400);
  ExpectSameAfterRestart();
}

TEST_F(FastForward, CanBeCancelledAndRealTimeThenGoesOn) {
  Must(server_->Create("", Mines("near", 100, "clock: 'CLOCK_REALTIME', ")));
  clock_.SetCostOfALook(5ms);
  Begin<v1::FastForwardRequest, v1::FastForwardResponse>(
      "{duration: '86400000s'}", [looks = 0]() mutable { return ++looks > 1; });
  server_->Pass(1s);
  EXPECT_THAT(Finish(), IsRefused(StatusCode::kCancelled, "fast-forward"));
  clock_.SetCostOfALook({});
  server_->Pass(1s);
  const std::int64_t seconds = server_->GetWorld().header().time().seconds();
  EXPECT_THAT(seconds, testing::AllOf(testing::Gt(1'000), testing::Lt(1'000'000)));
  server_->Pass(1s);
  EXPECT_EQ(server_->ValueOf(1, "Ore"), seconds + 1);
  ExpectSameAfterRestart();
}

TEST_F(FastForward, RefusesABadDuration) {
  Must(server_->Create("", Mines("near", 1)));
  const auto send = [&](const std::string& json) {
    return server_->Send<v1::FastForwardRequest, v1::FastForwardResponse>(json);
  };
  EXPECT_THAT(send("{}"), IsInvalid("duration: is missing"));
  EXPECT_THAT(send("{duration: '-1s'}"), IsInvalid("negative"));
  EXPECT_THAT(send("{duration: '4000000000s'}"),
              IsRefused(StatusCode::kResourceExhausted, "100 years"));
}

using ChainedRules = LongWork;

TEST_F(ChainedRules, ComeCloseToOnlinePlayInAForecastAnImportAndAFastForward) {
  Must(server_->Create("", ColonyConfig()));
  v1::ForecastResponse forecast;
  Must(server_->Run(
      JobFor(FromJson<v1::ForecastRequest>("{ids: [1], step: '3600s', steps: 24}"), forecast)));
  EXPECT_NEAR(forecast.entities(0).columns(1).values(0), 6'480'000, 6'480);
  EXPECT_NEAR(forecast.entities(0).columns(2).values(1), 250, 0.25);

  v1::ExportEntitiesResponse exported;
  Must(server_->Run(JobFor(FromJson<v1::ExportEntitiesRequest>("{ids: [1]}"), exported)));
  Must(server_->Send<v1::FastForwardRequest, v1::FastForwardResponse>("{duration: '7200s'}"));
  auto import = FromJson<v1::ImportEntitiesRequest>("{elapsed: '7200s'}");
  import.set_data(exported.data());
  v1::ImportEntitiesResponse imported;
  Must(server_->Run(JobFor(import, imported)));
  for (const std::uint64_t id : {1U, 2U}) {
    EXPECT_NEAR(server_->ValueOf(id, "Food"), 25'920'000, 25'920);
    EXPECT_NEAR(server_->ValueOf(id, "Ore"), 250, 0.25);
  }

  // With the usual number of samples, each would take away three times what there is.
  import.mutable_elapsed()->set_seconds(365 * 86'400);
  Must(server_->Run(JobFor(import, imported)));
  EXPECT_NEAR(server_->ValueOf(3, "Ore"), 0, 1e-9);
  ExpectSameAfterRestart();
}

}  // namespace
}  // namespace tickwell::host
