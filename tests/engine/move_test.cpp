#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/world/world_impl.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

using testing::ElementsAre;

std::vector<double> XsOf(const TestWorld& world) {
  return Must(Query(world, {}, {.with_positions = true})).positions[0];
}

// Repeats, which keep a move on one thread, are found in one way among dense ids, and in another
// among sparse ones.
TEST(Move, LastRowOfAnEntityCounts) {
  for (const std::uint64_t first : {1U, 1'000'000U}) {
    TestWorld world(PoolLodConfig(), {.workers = {OnThreads(2), /*min_shared_nanos=*/0}});
    world.impl().entities.set_next_id(EntityId{first});
    const EntityId a =
        Must(Spawn(world, {.entity_config = "unit", .count = 2, .keys = {"a", "b"}}));
    world.Frame(0s);
    Must(Move(world, {.ids = {a, a, a + 1}, .positions = {{{1, 2, 3}}}}));
    EXPECT_THAT(XsOf(world), ElementsAre(2, 3));
    Must(Move(world, {.ids = {a + 1, a + 7, a},
                      .positions = {{{4, 5, 6, 7}}},
                      .keys = {"b"},
                      .skip_missing = true}));
    EXPECT_THAT(XsOf(world), ElementsAre(6, 7));
  }
}

TEST(Move, IsTakenBackBeforeAndAfterOtherChanges) {
  TestWorld world(PoolLodConfig());
  const EntityId a = world.SpawnAt(1, 2);
  world.Frame(0s);
  const std::uint64_t hash = StateHash(world);
  {
    const Transaction transaction(world);
    Must(Move(world, {.ids = {a, a + 1, a}, .positions = {{{50, 60, 70}}}}));
    EXPECT_TRUE(world.impl().undo_log.records().empty());
    world.Add(a, "Pool", 1);
    Must(Despawn(world, {{a + 1}}));
    Must(Move(world,
              {.ids = {a, a + 1, world.SpawnAt(9)}, .positions = {{{80}}}, .skip_missing = true}));
  }
  EXPECT_THAT(XsOf(world), ElementsAre(1, 1));
  EXPECT_EQ(StateHash(world), hash);
}

TEST(Move, NoOctreeIsKeptWhileEveryoneTeleports) {
  TestWorld world(PoolLodConfig());
  world.PlaceViewer(0);
  MoveCommand move;
  for (int i = 0; i < 100; ++i) move.ids.push_back(world.SpawnAt(0));
  world.Frame(0s);
  const auto& octree = world.impl().octrees.front();
  for (const auto& [x, tier] : {std::pair(500.0, Tier::kOff), {15, Tier::kMedium}}) {
    move.positions[0] = {x};
    Must(Move(world, move));
    world.Frame(0s);
    EXPECT_FALSE(octree.has_value());
    EXPECT_THAT(world.Tiers(), testing::Each(tier));
  }
  world.Frame(0s);
  EXPECT_TRUE(octree.has_value());
  EXPECT_EQ(world.Frame(0s).entities_classified, 0);
}

TEST(Move, NamesABadNumberWhereverItIsInALongColumn) {
  TestWorld world(PoolLodConfig());
  MoveCommand move;
  for (int i = 0; i < 19; ++i) move.ids.push_back(world.SpawnAt(0));
  for (const std::size_t row : {0U, 9U, 18U}) {
    for (const double bad : {std::nan(""), -2e40, kInfinity}) {
      move.positions[1].assign(19, 1e40);
      move.positions[1][row] = bad;
      EXPECT_THAT(Move(world, move), IsInvalid(fmt::format("positions.y[{}]", row)));
    }
  }
}

}  // namespace
}  // namespace tickwell
