#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/engine.h"
#include "engine/entity/route.h"
#include "engine/hosting.h"
#include "support/status_matchers.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Its pace is a quarter of Power, so 2. The effect `slow` halves that for 10 s.
WorldConfig WalkingConfig() {
  WorldConfig config = PoolLodConfig();
  UnitOf(config).movement = {0.25, "Power"};
  config.effects = {{.name = "slow",
                     .duration = 10 * kSecond,
                     .modifiers = {{.target = "Power", .value_percent = -50}}}};
  return config;
}

RouteSpec Along(const std::vector<double>& xs, bool loop = false) {
  RouteSpec route{.loop = loop};
  for (const double x : xs) route.waypoints.push_back({{{x}}});
  return route;
}

const RouteSpec kSquare{.waypoints = {{{{2}, {0}}}, {{{2}, {2}}}, {{{0}, {2}}}, {{{0}, {0}}}},
                        .loop = true,
                        .relative = true};

class Routes : public testing::Test {
 protected:
  Routes() { world_.SpawnAt(100); }
  void Walk(const RouteSpec& route) { Must(tickwell::Walk(world_, {{kFirst}, route})); }

  WorldConfig config_ = WalkingConfig();
  TestWorld world_{config_};
};

TEST_F(Routes, ReadShowsTheVelocityTheWaypointsLeftAndAnArrivalThatAllowsForASlow) {
  Walk(Along({104, 50, 60}));
  world_.Advance(3s);
  world_.Apply({"slow"});
  const EntityInfo info = world_.Get();
  EXPECT_EQ(info.position, (Position{102, 0, 0}));
  ASSERT_TRUE(info.route);
  EXPECT_EQ(info.route->velocity, (Position{-1, 0, 0}));
  EXPECT_THAT(info.route->waypoints, ElementsAre(Position{50, 0, 0}, Position{60, 0, 0}));
  EXPECT_EQ(info.route->arrives_at, Us(3s + 10s + 26s));

  const auto events = Must(Step(world_, {Us(1h), 1, /*with_all_events=*/true}));
  EXPECT_EQ(events.back().type, EventType::kArrived);
  EXPECT_EQ(events.back().time, info.route->arrives_at);
  EXPECT_EQ(events.back().position, (Position{60, 0, 0}));
  EXPECT_FALSE(world_.Get().route);
}

TEST_F(Routes, LoopListsAllOfItsWaypointsFromTheNextOne) {
  Walk(Along({102, 104, 106}, /*loop=*/true));
  world_.Advance(1500ms);
  const RouteState route = world_.Get().route.value();
  EXPECT_THAT(route.waypoints, ElementsAre(Position{104}, Position{106}, Position{102}));
  EXPECT_EQ(route.arrives_at, std::nullopt);
}

TEST_F(Routes, BadCommandsNameTheirCauseAndChangeNothing) {
  const std::uint64_t hash = StateHash(world_);
  const auto walk = [&](const RouteSpec& route) {
    return tickwell::Walk(world_, {{kFirst}, route});
  };
  EXPECT_THAT(walk({.waypoints = {{{{1}}}}, .speeds = {-1}}), IsInvalid("speeds[0]", "-1"));
  EXPECT_THAT(walk({.waypoints = {{}, {{{1, 2}}}}}), IsInvalid("waypoints[1].x", "2 values"));
  EXPECT_THAT(walk(Along({std::nan("")})), IsInvalid("waypoints[0].x[0]"));
  EXPECT_EQ(walk(Along(std::vector<double>(kMaxWaypoints + 1))).status().code(),
            StatusCode::kResourceExhausted);
  EXPECT_EQ(StateHash(world_), hash);
  Walk(Along(std::vector<double>(kMaxWaypoints)));

  TestWorld without(PoolLodConfig());
  EXPECT_THAT(tickwell::Walk(without, {{without.SpawnAt(0)}}), IsInvalid("entity 1", "movement"));
  EXPECT_THAT(Spawn(without, {.entity_config = "unit", .walk = kSquare}),
              IsInvalid("walk", "movement"));
}

TEST_F(Routes, BadTraitsAreConfigErrors) {
  const auto error_with = [](const MovementTrait& trait) {
    WorldConfig config = WalkingConfig();
    UnitOf(config).movement = trait;
    return ProblemsOf(config).ToStatus();
  };
  EXPECT_THAT(error_with({-1}), IsInvalid("entity_configs[0].movement.speed"));
  EXPECT_THAT(error_with({1, "Pool"}), IsInvalid("movement.speed_attribute", "rule's target"));
  EXPECT_THAT(error_with({1, "Powr"}), IsInvalid("movement.speed_attribute", "Power"));
}

TEST_F(Routes, ReloadKeepsTheRouteAtTheNewPaceAndLosingTheTraitIsALoss) {
  Walk(Along({200}));
  world_.Advance(5s);
  Problems problems;
  UnitOf(config_).movement = {5};
  Must(UpdateConfig(world_, config_, problems));
  world_.Advance(2s);
  EXPECT_EQ(world_.Get().position[0], 120);

  UnitOf(config_).movement.reset();
  EXPECT_THAT(UpdateConfig(world_, config_, problems).status().message(), HasSubstr("route"));
  Must(UpdateConfig(world_, config_, problems, {.accept_loss = true}));
  world_.Advance(2s);
  EXPECT_EQ(world_.Get().position[0], 120);
}

TEST_F(Routes, DiffNamesTheWaypoint) {
  TestWorld other(Must(SavedWorld(world_).Restore(config_)));
  Walk(Along({110, 120}));
  Must(tickwell::Walk(other, {{kFirst}, Along({110, 130})}));
  const auto fields = Compare(world_, other).fields;
  ASSERT_EQ(fields.size(), 1);
  EXPECT_EQ(fields[0].field, "waypoint 2");
}

TEST_F(Routes, RestoreRefusesARouteThatNoWorldCanHave) {
  Walk(Along({110}));
  for (const SavedRoute& route : {SavedRoute{kFirst},
                                  {kFirst, {{110}}, false, -1.0},
                                  {kFirst, {{110}}, false, {}, 10},
                                  {kFirst, {{110}}, false, {}, 0, 1}}) {
    SavedWorld saved(world_);
    saved.blocks.at(0).routes = {route};
    EXPECT_THAT(saved.Restore(config_).status().message(), HasSubstr("routes"));
  }
}

TEST_F(Routes, ViewerFollowsItsEntityGoesWithItAndComesBackWithARollback) {
  Must(UpdateViewers(world_, {.set = {{.name = "eye", .follow = kFirst}}}));
  Walk(Along({200}));
  world_.Advance(5s);
  EXPECT_EQ(world_.viewers().at("eye").position[0], 110);
  {
    const Transaction transaction(world_);
    world_.MoveTo(kFirst, 7);
    EXPECT_EQ(world_.viewers().at("eye").position[0], 7);
    Must(Despawn(world_, {{kFirst}}));
    EXPECT_FALSE(world_.viewers().contains("eye"));
  }
  EXPECT_EQ(world_.viewers().at("eye").position[0], 110);
  EXPECT_TRUE(world_.Get().route);
}

TEST_F(Routes, WhatIsFollowedOrIsACenterMustExist) {
  EXPECT_EQ(UpdateViewers(world_, {.set = {{.name = "eye", .follow_key = "ann"}}}).code(),
            StatusCode::kNotFound);
  EXPECT_THAT(UpdateViewers(world_, {.set = {{"eye", {1, 0, 0}, {}, kFirst}}}),
              IsInvalid("set[0]", "follow"));
  EXPECT_EQ(Query(world_, {.near = Sphere{}, .near_entity = kSecondId}).status().code(),
            StatusCode::kNotFound);
  config_.viewers = {{.name = "eye", .follow_key = "ann"}};
  EXPECT_THAT(ProblemsOf(config_).ToStatus(), IsInvalid("viewers[0].follow_key", "ann"));
}

TEST_F(Routes, NearAnEntityIsCenteredWhereThatIsNow) {
  const EntityId post = world_.SpawnAt(130);
  Walk(Along({200}));
  const QuerySpec near{.near = Sphere{.radius = 10}, .near_entity = kFirst};
  EXPECT_THAT(Must(Select(world_, near)), ElementsAre(kFirst));
  world_.Advance(10s);
  EXPECT_THAT(Must(Select(world_, near)), ElementsAre(kFirst, post));
}

TEST_F(Routes, StopIgnoresTheRestOfItsCommand) {
  Walk(Along({200}));
  Walk({.speeds = {-1, 2}, .loop = true});
  EXPECT_EQ(CountWalkers(world_), 0);
}

TEST_F(Routes, WalkersWithoutLodAreFoundWhereverTheyHaveGone) {
  config_.entity_configs.push_back(
      {.name = "ghost", .attributes = AttributesTrait(), .movement = MovementTrait()});
  TestWorld world(config_);
  const Range field{0, 50};
  const EntityId first = Must(Spawn(
      world, {.entity_config = "ghost", .count = 2'000, .scatter = {.position = {field, field}}}));
  const auto near = [&](EntityId id) {
    return Must(Select(world, {.near = Sphere{.radius = 0.1}, .near_entity = id}));
  };
  near(first);
  Must(tickwell::Walk(
      world, {Must(Query(world, {})).ids, {.waypoints = {{{{1'000}}}}, .relative = true}}));
  world.Advance(1s, 200);
  for (std::size_t i = 0; i < 2'000; ++i)
    ASSERT_THAT(near(first + i), testing::Contains(first + i));
}

TEST(Walker, StaysInABoxUntilTheLegThatLeavesIt) {
  const Position origin{};
  const std::vector<Position> corners = {{4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {0, 0, 0}};
  Route route(origin, corners, /*loop=*/true, std::nullopt);
  route.anchor = 0;
  route.SetPace(1, 0);
  const Walker walker(origin, route);
  const auto seconds_until = [&](const Box& box, Micros time) {
    return static_cast<double>(walker.StayInside(box, time)) / kSecond;
  };
  EXPECT_EQ(walker.StayInside({{-1, -1, -1}, {5, 5, 1}}, 0), kNever);
  const Box lower{{-1, -1, -1}, {5, 3, 1}};
  EXPECT_THAT(seconds_until(lower, 0), testing::AllOf(testing::Gt(6.99), testing::Le(7)));
  // It leaves on its next lap.
  EXPECT_THAT(seconds_until(lower, 14 * kSecond),
              testing::AllOf(testing::Gt(22.99), testing::Le(23)));
}

TEST_F(Routes, SmallPatrolsThatAreOutOfReachCostNothing) {
  Must(Despawn(world_, {{kFirst}}));
  const Range far{5'000, 8'000};
  Must(Spawn(world_, {.entity_config = "unit",
                      .count = 5'000,
                      .scatter = {.position = {far, far}},
                      .walk = {.waypoints = {{{{1}}}, {{{0}}}}, .loop = true, .relative = true}}));
  world_.Frame(0s);
  for (int frame = 0; frame < 100; ++frame) {
    world_.PlaceViewer(frame * 0.25);
    const FrameStats stats = world_.Frame(10s);
    ASSERT_EQ(stats.entities_classified + stats.entities_woken, 0);
  }
}

TEST_F(Routes, WalkerWithOneWaypointTakesAtMostEightyBytes) {
  constexpr std::uint32_t kCount = 50'000;
  world_.SpawnAt(0, kCount - 1);
  world_.Advance(0s, 3);
  const auto bytes = [&] { return Footprint(world_, /*with_image=*/false).OfWorld(); };
  const std::uint64_t standing = bytes();
  Must(tickwell::Walk(world_, {Must(Query(world_, {})).ids, Along({500})}));
  world_.Advance(0s, 2);
  EXPECT_THAT(bytes() - standing,
              testing::AllOf(testing::Ge(64 * kCount), testing::Le(80 * kCount)));
}

}  // namespace
}  // namespace tickwell
