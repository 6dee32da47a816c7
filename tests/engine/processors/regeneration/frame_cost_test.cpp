// What a frame touches and allocates. How long that takes is the benchmarks' business.
#include <gmock/gmock.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "engine/hosting.h"
#include "engine/world/world_impl.h"
#include "support/allocation_counter.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

const RuleConfig kDrain{.target = "Hunger", .constant_rate = -1};
const RuleConfig kChained{
    .target = "Health", .rate_attribute = "Hunger", .rate_attribute_scale = -0.01};

std::vector<double> AllCells(const World& world) {
  std::vector<double> cells;
  for (const Cohort& cohort : world.impl().entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      for (Column column = 0; column < chunk.rows.column_count(); ++column) {
        for (std::size_t row = 0; row < chunk.rows.size(); ++row)
          cells.push_back(chunk.rows[row][column]);
      }
    }
  }
  return cells;
}

WorldConfig WithThresholds(WorldConfig config) {
  UnitOf(config).thresholds = {{"hungry", "Hunger", Comparison{Relation::kBelow, 20}},
                               {"hurt", "Health", Comparison{Relation::kBelow, 20}}};
  return config;
}

TEST(ChunkFilter, ChunkThatIsNotDueIsSkippedUntouched) {
  TestWorld world(WithThresholds(LodConfigWith({kDrain, kChained})), {.chunk_capacity = 10});
  world.Set(world.SpawnAt(99, 50), "Hunger", 20);
  world.Frame(0s);
  const std::vector<double> before = AllCells(world);

  const FrameStats skipped = world.Frame(1900ms);
  EXPECT_EQ(skipped.chunks_skipped, 5);
  EXPECT_EQ(skipped.chunks_due, 0);
  EXPECT_EQ(skipped.entities_woken, 0);
  EXPECT_EQ(AllCells(world), before);

  const FrameStats due = world.Frame(100ms);
  EXPECT_EQ(due.chunks_due, 5);
  EXPECT_EQ(due.entities_woken, 1);
  EXPECT_NE(AllCells(world), before);
}

TEST(EntityLoop, LeavesUnchainedRunsUntouchedEvenWhenDue) {
  TestWorld world(WithThresholds(ConfigWith({kDrain})));
  world.SpawnAt(0, 100);
  const std::vector<double> before = AllCells(world);
  world.Advance(1s, 10);
  EXPECT_EQ(AllCells(world), before);
  EXPECT_EQ(world.Value("Hunger"), 90);
}

TEST(EntityLoop, VisitsOnlyEntitiesWhoseThresholdFlips) {
  TestWorld world(WithThresholds(ConfigWith({kDrain})));
  world.SpawnAt(0, 5'000);
  for (const int id : {1, 77, 4'999}) world.Set(EntityId(id), "Hunger", 20.5);
  EXPECT_EQ(world.Frame(400ms).entities_woken, 0);
  EXPECT_EQ(world.Frame(400ms).entities_woken, 3);
  EXPECT_EQ(world.Frame(400ms).entities_woken, 0);
}

TEST(EntityLoop, AllocatesNothing) {
  TestWorld world(WithThresholds(LodConfigWith({kDrain, kChained})), {.chunk_capacity = 100});
  world.SpawnAt(0, 2'000);
  const std::vector<EntityId> ids = Must(Query(world, {})).ids;
  const auto allocations_when_all_cross = [&] {
    Must(Modify(world, {.ids = ids, .set = {{"Hunger", {20.5}}, {"Health", {20.01}}}}));
    const std::size_t before = AllocationCount();
    Must(RunFrame(world, Us(1s)));
    return AllocationCount() - before;
  };
  // The first frames size the buffers, outside the loop.
  EXPECT_GT(allocations_when_all_cross(), 0);
  allocations_when_all_cross();
  EXPECT_EQ(allocations_when_all_cross(), 0);
  EXPECT_EQ(world.events().size(), 4'000);
}

TEST(EntityLoop, LooksUpNoName) {
  TestWorld world(WithThresholds(ConfigWith({kDrain, kChained})));
  world.SpawnAt(0);
  world.impl().config.attributes = {};
  EXPECT_THAT(world.Advance(200s), testing::SizeIs(1));
  EXPECT_EQ(world.Get().attributes[1], 0);
}

TEST(EntityLoop, CallsNoListener) {
  TestWorld world(WithThresholds(ConfigWith({kDrain})));
  world.SpawnAt(0, 100);
  std::vector<std::size_t> events_at_each_call;
  Must(RunFrame(world, Us(90s),
                [&](Processor) { events_at_each_call.push_back(world.events().size()); }));
  EXPECT_THAT(events_at_each_call, testing::ElementsAre(0, 100));
}

TEST(OptionalState, ExistsOnlyWhereItsTraitDoes) {
  const auto columns = [](const WorldConfig& config) {
    return TestWorld(config).impl().config.archetypes[0].column_count;
  };
  WorldConfig config = LodConfigWith({kDrain, {.target = "Pool"}});
  std::size_t before = columns(WithThresholds(config));
  const auto has_shrunk = [&] { return columns(config) < std::exchange(before, columns(config)); };
  EXPECT_TRUE(has_shrunk());
  UnitOf(config).simulation_lod.reset();
  EXPECT_TRUE(has_shrunk());
  UnitOf(config).regeneration.reset();
  EXPECT_TRUE(has_shrunk());
  UnitOf(config).attributes.reset();
  EXPECT_TRUE(has_shrunk());
}

}  // namespace
}  // namespace tickwell
