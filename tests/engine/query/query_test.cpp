#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "engine/query/exact_sum.h"
#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "support/property.h"
#include "support/test_world.h"
#include "support/threads.h"

namespace tickwell {
namespace {

using reference::Pick;
using testing::ElementsAre;
using testing::IsEmpty;

WorldConfig QueryConfig() {
  WorldConfig config =
      LodConfigWith({{.target = "Pool", .constant_rate = 1},
                     {.target = "Power", .rate_attribute = "Pool", .tick_interval = Us(1s)}});
  config.entity_configs.push_back({.name = "marker"});
  return config;
}

std::vector<EntityId> Ids(const World& world, const QuerySpec& spec) {
  return Must(Query(world, spec)).ids;
}

TEST(Read, PlainShowsTheLastUpdateAndProjectedThePresent) {
  TestWorld world(QueryConfig());
  world.SpawnAt(99);
  world.Advance(1500ms);
  const std::uint64_t before = StateHash(world);
  const EntityInfo projected = world.Get(kFirst, /*projected=*/true);
  EXPECT_THAT(projected.attributes, ElementsAre(50, 100, 1.5, 9.5));
  EXPECT_EQ(projected.pending, 0);
  EXPECT_EQ(projected.rules[1].remainder, Us(500ms));
  EXPECT_THAT(world.Get().attributes, ElementsAre(50, 100, 0, 8));
  EXPECT_EQ(StateHash(world), before);
}

TEST(Query, ThreadsThatShareALongListOfIdsGiveOnePageInOrder) {
  TestWorld world(QueryConfig(), {.workers = {OnThreads(3), 0}});
  for (int x = 0; x < 9'000; ++x) world.SpawnAt(x);
  const Page all = Must(Query(world, {}, {.with_positions = true, .with_tiers = true}));
  const Page named =
      Must(Query(world, {.ids = all.ids}, {.with_positions = true, .with_tiers = true}));
  EXPECT_EQ(named.ids, all.ids);
  EXPECT_EQ(named.positions, all.positions);
  EXPECT_EQ(named.tiers, all.tiers);
  EXPECT_EQ(named.columns.back().values, all.columns.back().values);

  const Page cut = Must(Query(world, {.ids = all.ids}, {.size = 5'000}));
  EXPECT_EQ(cut.ids.size(), 5'000);
  EXPECT_TRUE(cut.has_more);
}

TEST(Query, TestsTheValuesThatItWouldReturn) {
  TestWorld world(QueryConfig());
  world.SpawnAt(99);
  world.Advance(1500ms);
  const AttributeTest test{"pool", Comparison{Relation::kAbove, 1}};
  EXPECT_THAT(Ids(world, {.where = {test}}), IsEmpty());
  EXPECT_THAT(Ids(world, {.projected = true, .where = {test}}), ElementsAre(kFirst));
}

TEST(Query, FiltersByIdsTierAndDistance) {
  TestWorld world(QueryConfig());
  for (const double x : {5, 15, 25}) world.SpawnAt(x);
  world.Frame(0s);
  EXPECT_THAT(Ids(world, {.ids = {kSecondId, EntityId{99}, kFirst, kFirst}}),
              ElementsAre(kFirst, kSecondId));
  EXPECT_THAT(Ids(world, {.tiers = {Tier::kMedium}}), ElementsAre(kSecondId));
  EXPECT_THAT(Ids(world, {.near = Sphere{{10, 0, 0}, 5}}), ElementsAre(kFirst, kSecondId));
}

TEST(Query, ListsEntitiesWithoutAttributesOnlyWhenItReadsNone) {
  TestWorld world(QueryConfig());
  world.SpawnAt(0);
  Must(Spawn(world, {.entity_config = "marker"}));
  EXPECT_THAT(Ids(world, {}), ElementsAre(kFirst));
  EXPECT_THAT(Ids(world, {.attributes = std::vector<std::string>()}),
              ElementsAre(kFirst, kSecondId));
  EXPECT_THAT(Ids(world, {.entity_configs = {"marker"}}), ElementsAre(kSecondId));
  EXPECT_THAT(world.Get(kSecondId).attributes, IsEmpty());
}

TEST(Query, RefusesUnknownNamesAndBadNumbers) {
  const TestWorld world(QueryConfig());
  EXPECT_THAT(
      Query(world, {.attributes = {{"Helth"}},
                    .where = {{"Pool"}},
                    .entity_configs = {"x"},
                    .near = Sphere{{}, -1}}),
      IsInvalid("attributes[0]", "where[0]: has no test", "entity_configs[0]", "near.radius"));
}

TEST(Query, PagingThroughAChangingWorldNeitherRepeatsNorSkips) {
  CheckProperty([] {
    TestWorld world(QueryConfig(), {.chunk_capacity = 8});
    Must(Spawn(world,
               {.entity_config = "unit",
                .count = 300,
                .scatter = {.position = {Range{-40, 40}}, .attributes = {{"Hunger", {0, 100}}}}}));
    const QuerySpec spec{.where = {{"Hunger", Comparison{Relation::kBelow, Pick(5, 100) * 1.0}}}};
    std::vector<EntityId> there_throughout = Ids(world, spec);
    std::vector<EntityId> seen;
    for (Page page{.has_more = true}; page.has_more;) {
      page =
          Must(Query(world, spec, {.after = seen.empty() ? EntityId() : seen.back(), .size = 7}));
      seen.insert(seen.end(), page.ids.begin(), page.ids.end());
      if (const EntityId victim(static_cast<EntityId>(Pick(1, 300)));
          world.impl().entities.Contains(victim)) {
        Must(Despawn(world, {{victim}}));
        std::erase(there_throughout, victim);
      }
      world.Set(world.SpawnAt(0), "Hunger", 0);
      world.PlaceViewer(Pick(-40, 40));
      world.Frame(100ms);
    }
    RC_ASSERT(std::ranges::adjacent_find(seen, std::greater_equal()) == seen.end());
    RC_ASSERT(std::ranges::includes(seen, there_throughout));
  });
}

TEST(Summarize, GivesCountMinMaxAndMean) {
  TestWorld world(QueryConfig());
  Must(Spawn(world,
             {.entity_config = "unit", .count = 4, .attributes = {{"Health", {10, 20, 60, 99}}}}));
  const Summary summary =
      Must(Summarize(world, {.attributes = {{"Health"}},
                             .where = {{"Health", Comparison{Relation::kAtMost, 60}}}}));
  EXPECT_EQ(summary.count, 3);
  EXPECT_THAT(summary.attributes, ElementsAre(testing::FieldsAre(0, 10, 60, 30)));
  EXPECT_THAT(Must(Summarize(world, {.tiers = {Tier::kHigh}})).attributes, IsEmpty());
}

TEST(ExactSum, DoesNotDependOnTheOrder) {
  std::vector<double> values = {-1e40, -0.3, 5e-324, 0.1, 3, 1e17, 1e40};
  std::set<double> totals;
  do {
    ExactSum sum;
    for (const double value : values) sum.Add(value);
    totals.insert(sum.Total());
  } while (std::ranges::next_permutation(values).found);
  EXPECT_THAT(totals, ElementsAre(1e17));
}

TEST(ExactSum, KeepsSubnormalNumbers) {
  ExactSum sum;
  sum.Add(1e-310);
  sum.Add(2.5e-308);
  EXPECT_EQ(sum.Total(), 1e-310 + 2.5e-308);
}

}  // namespace
}  // namespace tickwell
