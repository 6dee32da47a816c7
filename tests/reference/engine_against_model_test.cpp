#include <gtest/gtest.h>

#include <cstddef>
#include <deque>
#include <string>

#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"
#include "support/simd_targets.h"

namespace tickwell::reference {
namespace {

void PlayRandomHistory(WorldOptions options, int batch, int commands) {
  const WorldConfig config = RandomConfig(Chaining::kAllowed);
  Twins twins(config, std::move(options));
  for (int i = 0; i < 3; ++i) twins.Apply(RandomSpawn(config, Pick(batch / 2, batch)));
  twins.Apply(UpdateViewersCommand{.set = {{"a", {-45, 0, 0}}, {"c", {15, 0, 0}}}});
  for (int i = 1; i <= commands; ++i) {
    twins.Apply(RandomCommand(config, twins.naive()));
    if (Pick(0, 15) == 0) twins.ApplyAndRollBack(config);
    if (Pick(0, 4) > 0) twins.CompareHashes();
    if (i % 5 != 0) continue;
    twins.CompareEntities(/*projected=*/Pick(0, 2) == 0);
    twins.CompareQuery(RandomQuery(config),
                       PickOne<std::size_t>({static_cast<std::size_t>(batch / 20), 100'000}));
  }
}

// Every sixth command is followed by `reload(twins, new config)`.
template <typename Reload>
void PlayWithNewConfigs(WorldConfig (*edit)(WorldConfig), const Reload& reload) {
  std::deque<WorldConfig> configs = {RandomConfig(Chaining::kAllowed)};
  Twins twins(configs.back(), {.chunk_capacity = 16});
  for (const std::string batch : {"a", "b", "c"}) {
    SpawnCommand spawn = RandomSpawn(configs.back(), 10);
    for (int i = 0; i < 10; ++i) spawn.keys.push_back(batch + std::to_string(i));
    twins.Apply(spawn);
  }
  for (int i = 1; i <= 30; ++i) {
    const WorldConfig& config = twins.naive().config();
    twins.Apply(RandomCommand(config, twins.naive()));
    if (i % 6 == 0) reload(twins, configs.emplace_back(edit(config)));
    twins.CompareHashes();
  }
  twins.CompareEntities(/*projected=*/true);
}

TEST(EngineAgainstModelOfUpdateConfig, SameBitsAcrossNewConfigs) {
  int accepted = 0;
  CheckProperty([&] {
    PlayWithNewConfigs(RandomEdit, [&](Twins& twins, const WorldConfig& config) {
      if (twins.UpdateConfig(config)) ++accepted;
    });
  });
  EXPECT_GT(accepted, 0);
}

// The model migrates every entity, as the engine does for any other change.
TEST(EngineAgainstModelOfUpdateConfig, SameBitsWhenRetunedInPlace) {
  CheckProperty([] {
    PlayWithNewConfigs(RandomRetuning, [](Twins& twins, const WorldConfig& config) {
      const Cohort* const cohorts = twins.engine().impl().entities.cohorts().data();
      RC_ASSERT(twins.UpdateConfig(config));
      RC_ASSERT(twins.engine().impl().entities.cohorts().data() == cohorts);
    });
  });
}

TEST(EngineAgainstModelOfWholeNumbers, SameBitsWhereInstantsCoincide) {
  CheckProperty(
      [] {
        const WorldConfig config = RandomWholeNumberConfig();
        Twins twins(config, {});
        twins.Apply(RandomWholeNumberSpawn());
        twins.Apply(StepCommand{Pick(1, 4) * kSecond, 3});
        twins.CompareHashes();
      },
      5);
}

// Checks are put off for as long as nobody can cross an edge, so this gives them many beats to
// skip.
TEST(EngineAgainstModelOfAuras, SameBitsOverManyBeats) {
  CheckProperty(
      [] {
        WorldConfig config = RandomConfig(Chaining::kAllowed, Auras::kAlways);
        config.aura_interval = PickOne<Micros>({50'000, 100'000, 333'333});
        Twins twins(config, {.chunk_capacity = 16});
        // Enough to split the octree, but few carriers.
        for (int i = 0; i < 3; ++i) twins.Apply(RandomSpawn(config, PickOne<int>({5, 30, 150})));
        for (int i = 0; i < 20; ++i) {
          twins.Apply(RandomCommand(config, twins.naive()));
          twins.Apply(StepCommand{.frames = 5});
          twins.CompareHashes();
        }
      },
      0.2);
}

using EngineAgainstModel = OnEverySimdTarget;
INSTANTIATE_TEST_SUITE_P(, EngineAgainstModel, EngineAgainstModel::Targets(),
                         EngineAgainstModel::Name);

TEST_P(EngineAgainstModel, SameBitsOverManySmallChunks) {
  CheckProperty(
      [] { PlayRandomHistory({.chunk_capacity = PickOne<std::size_t>({1, 5, 16, 70})}, 120, 50); },
      0.15);
}

TEST_P(EngineAgainstModel, SameBitsOverChunksOfSeveralTiles) {
  CheckProperty(
      [] { PlayRandomHistory({.chunk_capacity = PickOne<std::size_t>({0, 300})}, 900, 30); }, 0.06);
}

TEST_P(EngineAgainstModel, SameBitsOnSeveralThreads) {
  std::size_t parallel_runs = 0;
  CheckProperty(
      [&] {
        const ParallelFor threads = OnThreads(PickOne<int>({1, 2, 3, 8}));
        const auto counted = [&](std::size_t count, const auto& task) {
          ++parallel_runs;
          threads(count, task);
        };
        PlayRandomHistory({.workers = {counted, /*min_shared_nanos=*/0}, .chunk_capacity = 16}, 200,
                          30);
      },
      0.12);
  EXPECT_GT(parallel_runs, 0);
}

}  // namespace
}  // namespace tickwell::reference
