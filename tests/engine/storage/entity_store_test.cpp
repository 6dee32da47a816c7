#include <gmock/gmock.h>

#include <cstddef>
#include <vector>

#include "engine/world/world_impl.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

std::vector<std::size_t> ChunkSizes(const World& world) {
  std::vector<std::size_t> sizes;
  for (const Chunk& chunk : world.impl().entities.cohorts().front().chunks)
    sizes.push_back(chunk.rows.size());
  return sizes;
}

TEST(EntityStore, KeepsChunksDenseAndFreesEmptyOnes) {
  TestWorld world(ConfigWith({{.target = "Pool"}}), {.chunk_capacity = 4});
  world.SpawnAt(0, 9);
  EXPECT_THAT(ChunkSizes(world), testing::ElementsAre(4, 4, 1));
  Must(Despawn(world, {{kFirst, EntityId{6}}}));
  EXPECT_THAT(ChunkSizes(world), testing::ElementsAre(4, 3));
}

TEST(EntityStore, FindsEachOfManyNarrowRows) {
  TestWorld world(WorldConfig{.entity_configs = {{.name = "unit"}}});
  world.SpawnAt(0, 140'000);
  for (const EntityId id : {EntityId{65'535}, EntityId{65'537}, EntityId{140'000}})
    EXPECT_EQ(world.impl().entities[id].row().id(), id);
}

TEST(EntityStore, KeepsValuesWhileFullSizeChunksGrowAndShrink) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 1}}));
  constexpr std::uint32_t kCount = 100'000;
  std::vector<double> numbers;
  DespawnCommand most;
  for (std::uint32_t id = 1; id <= kCount; ++id) {
    numbers.push_back(id);
    if (id % 5'000 != 0) most.ids.push_back(EntityId{id});
  }
  Must(Spawn(world, {.entity_config = "unit", .count = kCount, .attributes = {{"Pool", numbers}}}));
  EXPECT_EQ(ChunkSizes(world).size(), 3);
  world.Advance(500ms);
  Must(Despawn(world, most));

  const Page page = Must(Query(world, {.attributes = {{"Pool"}}}));
  ASSERT_EQ(page.ids.size(), 20);
  for (std::size_t i = 0; i < page.ids.size(); ++i) {
    EXPECT_EQ(page.columns[0].values[i], static_cast<double>(ToNumber(page.ids[i])) + 0.5);
  }
}

}  // namespace
}  // namespace tickwell
