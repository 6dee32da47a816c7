// Routes in all that a host does with a world's state.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "calls/calls_fixture.h"
#include "calls/recorder.h"
#include "host/area_reader.h"
#include "host/storage_fixture.h"
#include "support/messages.h"

namespace tickwell::host {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Ann and Bo stand at the origin with the viewer `eye`, and walk 2 a second.
constexpr const char* kWalkersConfig = R"({tick_rate: 10,
    schemas: {vital: {attributes: [{name: 'Pace', initial: 1}]}, combat: {}, support: {}},
    effects: [{name: 'slow', duration: '2s', modifiers: [{target: 'Pace', value_percent: -50}]}],
    entity_configs: [{name: 'unit', attributes: {}, movement: {speed: 2, speed_attribute: 'Pace'}}],
    entities: [{entity_config: 'unit', keys: ['ann', 'bo']}], viewers: [{name: 'eye'}]})";

class HostedWalkers : public StorageFixture {
 protected:
  HostedWalkers() {
    Start();
    Must(server_->Create("", kWalkersConfig));
  }

  void Do(const std::string& commands) {
    Must(server_->Send<v1::ApplyRequest, v1::ApplyResponse>("{commands: [" + commands + "]}"));
  }

  template <typename Response, typename Request>
  Response Ask(const Request& request) {
    Response response;
    Must(server_->Run(JobFor(request, response)));
    return response;
  }

  v1::Entity Ann() {
    return Ask<v1::GetEntitiesResponse>(FromJson<v1::GetEntitiesRequest>("{keys: ['ann']}"))
        .entities(0);
  }

  AreaReader Open(const std::string& fields) {
    return {*server_, FromJson<v1::WatchAreaRequest>("{viewer: 'eye', " + fields + "}")};
  }
};

TEST_F(HostedWalkers, CostARowOnlyWhenTheyTurnChangePaceOrStop) {
  AreaReader reader = Open("radius: 50");
  reader.Read();
  Do("{walk: {ids: [1], waypoints: [{x: [10]}, {y: [10]}]}}");
  EXPECT_THAT(reader.Read().at(0).velocities().x(), ElementsAre(2));
  Do("{step: {frames: 49}}");
  EXPECT_THAT(reader.Read(), IsEmpty());
  EXPECT_EQ(reader.mirror.PositionOf(1, std::chrono::seconds(4)).value()[0], 8);
  Do("{step: {}}");
  EXPECT_THAT(reader.Read().at(0).velocities().y(), ElementsAre(2));
  Do("{modify: {ids: [1], apply_effects: [{name: 'slow'}]}}");
  EXPECT_THAT(reader.Read().at(0).velocities().y(), ElementsAre(1));
  Do("{step: {frames: 20}}");
  EXPECT_THAT(reader.Read().at(0).velocities().y(), ElementsAre(2));
  Do("{step: {delta: '60s'}}");
  const auto stopped = reader.Read().at(0);
  EXPECT_THAT(stopped.positions().y(), ElementsAre(10));
  EXPECT_THAT(stopped.velocities(), IsMessage("{}"));
}

TEST_F(HostedWalkers, EnterAnAreaFromAfarOnTheFrameThatTheyCrossItsEdge) {
  Do("{move: {ids: [2], positions: {x: [1000]}}}, {walk: {ids: [2], waypoints: [{x: [-1000]}]}}");
  AreaReader reader = Open("radius: 10.1");
  reader.Read();
  for (int i = 0; i < 49; ++i) {
    Do("{step: {frames: 101}}");
    EXPECT_THAT(reader.Read(), IsEmpty());
  }
  Do("{step: {}}");
  EXPECT_THAT(reader.Read().at(0).positions().x(), ElementsAre(10));
  Do("{step: {frames: 100}}");
  EXPECT_THAT(reader.Read(), IsEmpty());
  Do("{step: {}}");
  EXPECT_THAT(reader.Read().at(0).left(), ElementsAre(2));
}

TEST_F(HostedWalkers, EnterAnAreaEvenAfterOneHasGoneVeryFast) {
  Do("{walk: {ids: [1], waypoints: [{x: [99]}], speeds: [1e18]}}, {step: {delta: '1s'}}");
  AreaReader reader = Open("radius: 10");
  reader.Read();
  Do("{walk: {ids: [1], waypoints: [{x: [0]}]}}");
  reader.Read();
  Do("{step: {delta: '1s', frames: 50}}");
  EXPECT_THAT(reader.Read().at(0).ids(), ElementsAre(1));
}

TEST_F(HostedWalkers, StayInAnAreaUntilTheyAreBeyondItsRadiusForLeaving) {
  AreaReader reader = Open("radius: 80, leave_radius: 85");
  reader.Read();
  for (const auto& [x, is_in] : std::vector<std::pair<double, bool>>{
           {80.1, true}, {85, true}, {85.1, false}, {80.1, false}, {79.9, true}}) {
    Do(fmt::format("{{move: {{ids: [2], positions: {{x: [{}]}}}}}}", x));
    reader.Read();
    EXPECT_EQ(reader.mirror.PositionOf(2).has_value(), is_in) << x;
  }
  AreaReader refused = Open("radius: 80, leave_radius: 79");
  refused.Read();
  EXPECT_THAT(refused.end, IsInvalid("leave_radius"));
}

TEST_F(HostedWalkers, TakeTheAreaOfAViewerThatFollowsThemAlong) {
  Do("{update_viewers: {set: [{name: 'eye', follow_key: 'ann'}]}}, "
     "{walk: {ids: [1], waypoints: [{x: [100]}]}}");
  AreaReader reader = Open("radius: 10");
  reader.Read();
  Do("{step: {frames: 51}}");
  EXPECT_THAT(reader.Read().at(0).left(), ElementsAre(2));
  Do("{despawn: {ids: [1]}}");
  reader.Read();
  EXPECT_THAT(reader.end, IsRefused(StatusCode::kNotFound, "no viewer `eye`"));
}

TEST_F(HostedWalkers, GoOnAfterARestartFromTheJournalOrASnapshot) {
  Do("{walk: {ids: [1], waypoints: [{x: [10]}, {x: [0]}], loop: true}}, "
     "{update_viewers: {set: [{name: 'eye', follow_key: 'ann'}]}}");
  double expected = 0;
  for (const StoragePolicy policy : {StoragePolicy(), {.snapshot_bytes = 1}, StoragePolicy()}) {
    Do("{step: {delta: '11s'}}");
    const Sight before = LookAt(*server_);
    LosePowerAndStart(policy);
    EXPECT_EQ(LookAt(*server_), before);
    EXPECT_EQ(Ann().position().x(), expected += 2);
  }
}

TEST_F(HostedWalkers, TakeTheirRouteAlongInAnExportAndWalkWhileAway) {
  Do("{walk: {ids: [1], waypoints: [{x: [100]}]}}, {step: {delta: '5s'}}");
  auto request = FromJson<v1::ImportEntitiesRequest>("{elapsed: '10s'}");
  request.set_data(Ask<v1::ExportEntitiesResponse>(
                       FromJson<v1::ExportEntitiesRequest>("{ids: [1], despawn: true}"))
                       .data());
  Ask<v1::ImportEntitiesResponse>(request);
  EXPECT_EQ(Ann().position().x(), 30);
  EXPECT_EQ(Ann().route().arrives_at().seconds(), 40);
}

TEST_F(HostedWalkers, HaveTheirPositionsForecast) {
  Do("{walk: {ids: [1], waypoints: [{x: [10]}]}}, "
     "{modify: {ids: [1], apply_effects: [{name: 'slow'}]}}");
  const auto request = FromJson<v1::ForecastRequest>("{ids: [1], step: '2s', steps: 4}");
  EXPECT_THAT(Ask<v1::ForecastResponse>(request).entities(0).positions().x(),
              ElementsAre(2, 6, 10, 10));
}

TEST(HashOfALargeWorld, IsLeftOutAfterALargeMoveUntilItsTickAndThenKeptUpAgain) {
  calls::CalledWorld hashed(kWalkersConfig);
  calls::CalledWorld unhashed(kWalkersConfig);
  const auto move = [&](std::uint64_t count) {
    v1::MoveRequest request;
    for (std::uint64_t id = 1; id <= count; ++id) request.add_ids(id);
    request.mutable_positions()->add_x(static_cast<double>(count));
    for (calls::CalledWorld* world : {&hashed, &unhashed})
      Must(world->Call<v1::MoveResponse>(request));
    return calls::HashIfDue(hashed.world, /*even_if_costly=*/false);
  };
  for (calls::CalledWorld* world : {&hashed, &unhashed})
    world->Apply("{spawn: {entity_config: 'unit', count: 20000}}");
  StateHash(hashed.world);
  EXPECT_EQ(move(20'000), 0);
  EXPECT_NE(calls::HashIfDue(hashed.world, /*even_if_costly=*/true), 0);
  const std::uint64_t kept_up = move(100);
  EXPECT_EQ(kept_up, StateHash(unhashed.world));
}

}  // namespace
}  // namespace tickwell::host
