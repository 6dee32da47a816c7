#include "engine/storage/octree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "support/property.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

using reference::Pick;
using reference::PickOne;

void SpawnCluster(TestWorld& world) {
  const double center = PickOne<double>({0, 40, -300, 1e7, 1e30});
  const double size = PickOne<double>({0, 1, 100});
  const Range around{center - size, center + size};
  Must(Spawn(world, {.entity_config = "unit",
                     .count = PickOne<std::uint32_t>({5, 900}),
                     .scatter = {.position = {around, around, Range{-size, size}}}}));
}

Page AllPlaces(const TestWorld& world) { return Must(Query(world, {}, {.with_positions = true})); }

void DespawnSome(TestWorld& world) {
  DespawnCommand despawn{AllPlaces(world).ids};
  const auto keep_one_in = PickOne<std::uint64_t>({1, 2, 30});
  std::erase_if(despawn.ids, [&](EntityId id) { return ToNumber(id) % keep_one_in == 0; });
  Must(Despawn(world, despawn));
}

// Whole numbers lie on the borders of cubes.
void MoveAll(TestWorld& world) {
  const Page page = AllPlaces(world);
  const double stride = PickOne<double>({0.01, 3, -50});
  const bool rounds = Pick(0, 3) == 0;
  std::array<MoveCommand, kAxes> along;
  for (std::size_t i = 0; i < page.ids.size(); ++i) {
    const std::size_t axis = i % kAxes;
    const double coordinate = page.positions[axis][i] + stride;
    along[axis].ids.push_back(page.ids[i]);
    along[axis].positions[axis].push_back(rounds ? std::round(coordinate) : coordinate);
  }
  for (const MoveCommand& move : along) Must(Move(world, move));
}

void WalkSome(TestWorld& world) {
  WalkCommand walk{AllPlaces(world).ids, {.loop = Pick(0, 2) == 0, .relative = true}};
  std::erase_if(walk.ids, [](EntityId id) { return ToNumber(id) % 3 != 0; });
  const double size = PickOne<double>({0.1, 5, 300});
  walk.route.waypoints = {{{{size}, {0}}}, {{{0}, {-size}}}};
  Must(Walk(world, walk));
  world.Frame(PickOne<std::chrono::microseconds>({0s, 1s, 1min}));
}

TEST(Octree, FindsAllInARingOnceWhileItGrowsAndShrinks) {
  CheckProperty(
      [] {
        WorldConfig config = PoolLodConfig();
        UnitOf(config).movement = {2};
        if (Pick(0, 2) == 0) UnitOf(config).simulation_lod.reset();
        TestWorld world(config);
        world.impl().OctreeOf(world.impl().config.archetypes[0]);
        for (int round = 0; round < 6; ++round) {
          SpawnCluster(world);
          DespawnSome(world);
          MoveAll(world);
          WalkSome(world);
          const Octree& tree = world.impl().OctreeOf(world.impl().config.archetypes[0]);
          RC_ASSERT(tree.size() == world.entity_count());

          const std::vector<Position> centers = {{Pick(-60, 60) * 1.0, Pick(-60, 60) * 1.0, 0},
                                                 {Pick(-60, 60) * 1.0, 0, 0.5}};
          const Ring ring = PickOne<Ring>({{0, 20}, {40, 45}, {0, kInfinity}});
          std::vector<EntityId> found;
          tree.FindCandidates(centers, ring, found);
          std::ranges::sort(found);
          RC_ASSERT(std::ranges::adjacent_find(found) == found.end());

          std::vector<EntityId> expected = AllPlaces(world).ids;
          RC_ASSERT(std::ranges::includes(expected, found));
          std::erase_if(expected, [&](EntityId id) {
            return std::ranges::none_of(centers, [&](const Position& center) {
              const double distance2 = SquaredDistance(world.impl().PositionOf(id), center);
              return distance2 >= ring.inner * ring.inner && distance2 <= ring.outer * ring.outer;
            });
          });
          RC_ASSERT(std::ranges::includes(found, expected));
        }
      },
      0.3);
}

TEST(Octree, LeavesOutWhatIsFarFromTheRing) {
  TestWorld world(PoolLodConfig());
  const Range map{-1'000, 1'000};
  Must(Spawn(world,
             {.entity_config = "unit", .count = 20'000, .scatter = {.position = {map, map}}}));
  world.Frame(0s);
  std::vector<EntityId> found;
  world.impl().octrees[0]->FindCandidates(std::vector<Position>{{500, 500, 0}}, {0, 10}, found);
  EXPECT_GT(found.size(), 0);
  EXPECT_LT(found.size(), 1'000);
}

}  // namespace
}  // namespace tickwell
