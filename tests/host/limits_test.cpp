#include <gmock/gmock.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "host/test_host.h"
#include "host/watch_stream.h"

namespace tickwell::host {
namespace {

class Limited : public testing::Test {
 protected:
  TestHost& With(const calls::Limits& limits) {
    server_.emplace(clock_, nullptr, StoragePolicy(), limits);
    Must(server_->Create("", "{tick_rate: 1, entity_configs: [{name: 'e'}]}"));
    return *server_;
  }

  Status Spawn(const std::string& fields) {
    return server_->Send<v1::SpawnRequest, v1::SpawnResponse>("{entity_config: 'e', " + fields +
                                                              "}");
  }

  Status Fork() {
    const auto request = FromJson<v1::ForkWorldRequest>("{new_world: 'copy'}");
    v1::ForkWorldResponse response;
    return server_->Await(
        [&](const Done& done) { server_->host_.ForkWorld(request, response, done); });
  }

  static auto IsPast(const char* flag) { return IsRefused(StatusCode::kResourceExhausted, flag); }

  FakeClock clock_;
  std::optional<TestHost> server_;
};

TEST_F(Limited, AConfigIsHeldToThemWhetherNewOrReloaded) {
  TestHost& server =
      With({.tick_rate = 10, .attributes = 1, .entity_configs = 1, .name_length = 3});
  for (const auto& [config, flag] :
       {std::pair{"{}", "--max-tick-rate"},
        std::pair{"{tick_rate: 1, schemas: {vital: {attributes: [{name: 'A'}, {name: 'B'}]}}}",
                  "--max-attributes"},
        std::pair{"{tick_rate: 1, entity_configs: [{name: 'e'}, {name: 'f'}]}",
                  "--max-entity-configs"},
        std::pair{"{tick_rate: 1, entity_configs: [{name: 'long'}]}", "--max-name-length"}}) {
    EXPECT_THAT(server.Create("new", config), IsPast(flag));
    EXPECT_THAT((server.Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
                    "{config: " + std::string(config) + "}")),
                IsPast(flag));
  }
  EXPECT_THAT(Spawn("keys: ['long']"), IsPast("--max-name-length"));
}

TEST_F(Limited, ABatchCannotGoRoundThem) {
  TestHost& server = With({.ids = 2, .frames = 2, .entities = 3, .viewers = 1});
  const auto apply = [&](const std::string& command) {
    return server.Send<v1::ApplyRequest, v1::ApplyResponse>(
        "{commands: [{spawn: {entity_config: 'e', count: 3}}, {update_viewers: {set: [{name: "
        "'a'}]}}, " +
        command + "]}");
  };
  EXPECT_THAT(apply("{spawn: {entity_config: 'e'}}"), IsPast("--max-entities"));
  EXPECT_THAT(apply("{despawn: {ids: [1, 2, 3]}}"), IsPast("--max-ids"));
  EXPECT_THAT(apply("{step: {frames: 3}}"), IsPast("--max-frames"));
  EXPECT_THAT(apply("{update_viewers: {set: [{name: 'b'}]}}"), IsPast("--max-viewers"));
  EXPECT_EQ(server.GetWorld().header().sequence(), 0);
  Must(apply("{update_viewers: {remove: ['a'], set: [{name: 'b'}]}}"));
}

TEST_F(Limited, ARetryOfWhatFilledAWorldGetsItsReply) {
  With({.entities = 3, .worlds = 1});
  Must(Spawn("count: 3, request_id: 'a'"));
  Must(Spawn("count: 3, request_id: 'a'"));
  EXPECT_THAT(Fork(), IsPast("--max-worlds"));
}

TEST_F(Limited, WorldsAndTheirCopiesShareTheMemoryAndGiveItBack) {
  TestHost& server = With({.memory = 1 << 20});
  const std::string crowd =
      "{entity_configs: [{name: 'e'}], entities: [{entity_config: 'e', count: 15000}]}";
  EXPECT_THAT(Spawn("count: 90000000"), IsPast("--max-memory"));
  Must(Spawn("count: 15000"));
  EXPECT_THAT(server.Create("second", crowd), IsPast("--max-memory"));
  EXPECT_THAT(Fork(), IsPast("--max-memory"));
  const auto reload = [&](const std::string& config) {
    return server.Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>("{config: " + config +
                                                                          "}");
  };
  EXPECT_THAT(reload("{entity_configs: [{name: 'e'}, {name: 'f'}]}"), IsPast("--max-memory"));
  // New tuning needs no copy.
  Must(reload("{entity_configs: [{name: 'e'}], tick_rate: 60}"));
  Must(server.Delete(""));
  EXPECT_EQ(*server.host_.context().memory, 0);
  Must(server.Create("second", crowd));
}

TEST_F(Limited, RoutesCountWhenTheyAreNewLongOrSavedToUndo) {
  TestHost& server = With({.memory = 6 << 20});
  Must(server.Delete(""));
  Must(server.Create("", "{entity_configs: [{name: 'e', movement: {}}]}"));
  Must(Spawn("count: 30000, walk: {waypoints: [{x: [9]}]}"));
  const auto apply = [&](const std::string& commands) {
    return server.Send<v1::ApplyRequest, v1::ApplyResponse>("{commands: [" + commands + "]}");
  };
  Must(apply("{walk: {select: {all: true}, waypoints: [{x: [7]}]}}"));
  std::string all = "1";
  std::string repeated = "1";
  for (int id = 2; id <= 30'000; ++id) {
    all += "," + std::to_string(id);
    repeated += ",1";
  }
  EXPECT_THAT(apply("{walk: {ids: [" + repeated + "], waypoints: [{x: [1]}, {x: [2]}]}}"),
              IsPast("--max-memory"));
  const std::string move_all = "{move: {ids: [" + all + "], positions: {x: [1]}}}";
  EXPECT_THAT(apply(move_all + ", {pause: {}}"), IsPast("--max-memory"));
  Must(apply(move_all));
  Must(apply(move_all + ", {pause: {}}"));
}

TEST_F(Limited, WhatABatchSavesToUndoCountsAsMemory) {
  TestHost& server = With({.memory = 4 << 20});
  Must(Spawn("count: 30000"));
  const auto apply = [&](const std::string& commands) {
    return server.Send<v1::ApplyRequest, v1::ApplyResponse>("{commands: [" + commands + "]}");
  };
  const std::string write_to_all = "{modify: {select: {all: true}}}";
  EXPECT_THAT(apply(write_to_all + ", {pause: {}}"), IsPast("--max-memory"));
  Must(apply("{pause: {}}, " + write_to_all));
}

TEST_F(Limited, ACallWhoseCallerHasLeftIsNotBegun) {
  TestHost& server = With({});
  const auto request = FromJson<v1::SpawnRequest>("{entity_config: 'e'}");
  v1::SpawnResponse response;
  EXPECT_THAT(server.Await([&](const Done& done) {
    server.host_.Submit("", JobFor(request, response), done, [] { return true; });
  }),
              IsRefused(StatusCode::kCancelled));
  EXPECT_EQ(server.GetWorld().entity_count(), 0);
}

TEST_F(Limited, ACallerThatLeavesDuringALongStepIsLetGoAtOnce) {
  TestHost& server = With({});
  clock_.SetCostOfALook(std::chrono::milliseconds(1));
  const auto step = FromJson<v1::StepRequest>("{frames: 1000}");
  const auto fork = FromJson<v1::ForkWorldRequest>("{new_world: 'ghost'}");
  v1::StepResponse stepped;
  v1::ForkWorldResponse forked;
  std::vector<StatusCode> outcomes;
  const Done note = [&](const Status& outcome) { outcomes.push_back(outcome.code()); };
  server.host_.Submit("", JobFor(step, stepped), note);
  server.host_.ForkWorld(fork, forked, note, [] { return true; });
  server.RunUntilIdle();
  EXPECT_THAT(outcomes, testing::ElementsAre(StatusCode::kCancelled, StatusCode::kOk));
  EXPECT_EQ(server.host_.ListWorlds().worlds_size(), 1);
}

TEST_F(Limited, UsageShowsHowFarAWatcherThatDoesNotReadIsBehind) {
  TestHost& server = With({});
  auto stream = Must(server.host_.Watch({}));
  v1::WatchResponse message;
  Must(server.Await([&](const Done& done) { stream->Next(message, done); }));
  Must(Spawn("keys: ['a', 'b']"));
  EXPECT_EQ(server.host_.Usage()[0].watcher_lag, 2);
  stream.reset();
  EXPECT_EQ(server.host_.Usage()[0].watcher_lag, 0);
}

}  // namespace
}  // namespace tickwell::host
