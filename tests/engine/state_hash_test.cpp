#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "engine/world/world_impl.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

TestWorld BusyWorld(WorldOptions options = {}) {
  TestWorld world(
      LodConfigWith({{.target = "Hunger", .constant_rate = -1},
                     {.target = "Pool", .rate_attribute = "Hunger", .tick_interval = Us(300ms)}}),
      std::move(options));
  Must(Spawn(world,
             {.entity_config = "unit", .count = 500, .scatter = {.position = {Range{-50, 50}}}}));
  for (int frame = 0; frame < 20; ++frame) {
    world.PlaceViewer(frame);
    world.Frame(70ms);
  }
  return world;
}

TEST(StateHash, DoesNotDependOnChunksThreadsOrReads) {
  TestWorld plain = BusyWorld();
  TestWorld other = BusyWorld({.workers = {OnThreads(3), 0}, .chunk_capacity = 7});
  Must(Query(other, {.projected = true}));
  other.Get(kFirst, /*projected=*/true);
  EXPECT_EQ(StateHash(plain), StateHash(other));
}

TEST(StateHash, IsKeptUpWhileItIsAskedForAndDroppedWhenItIsNot) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 1}}));
  world.SpawnAt(0, 1'000);
  const KeptHash& sums = world.impl().entities.hash();
  for (int i = 0; i < 1'000; ++i) {
    StateHash(world);
    world.Add(kFirst, "Pool", 1);
    world.Frame(1s);
    ASSERT_TRUE(sums.is_kept());
  }
  for (int i = 0; i < 3'000; ++i) world.Add(kFirst, "Pool", 1);
  EXPECT_FALSE(sums.is_kept());
}

TEST(StateHash, CoversTheConfig) {
  WorldConfig config = PoolLodConfig();
  TestWorld before(config);
  LodOf(config).hysteresis = 0.2;
  TestWorld after(config);
  EXPECT_NE(StateHash(before), StateHash(after));
  EXPECT_EQ(HashWithoutConfig(before), HashWithoutConfig(after));
}

TEST(StateHash, ChangesWithEachPartOfTheState) {
  const std::vector<std::function<void(TestWorld&)>> changes = {
      [](TestWorld&) {},
      [](TestWorld& world) { world.Set(kFirst, "Power", 8); },
      [](TestWorld& world) { world.Set(kFirst, "Power", std::nextafter(8, 9)); },
      [](TestWorld& world) { world.MoveTo(kFirst, 0); },
      [](TestWorld& world) { world.PlaceViewer(0); },
      [](TestWorld& world) { world.Frame(0s); },
      [](TestWorld& world) { world.Frame(1us); },
      [](TestWorld& world) { world.paused = true; },
      [](TestWorld& world) { Must(PinLod(world, {{kFirst}, Tier::kOff})); },
      [](TestWorld& world) { Must(Despawn(world, {{world.SpawnAt(0)}})); },
  };
  std::set<std::uint64_t> hashes;
  for (const auto& change : changes) {
    TestWorld world = BusyWorld();
    change(world);
    hashes.insert(StateHash(world));
  }
  EXPECT_EQ(hashes.size(), changes.size());
}

}  // namespace
}  // namespace tickwell
