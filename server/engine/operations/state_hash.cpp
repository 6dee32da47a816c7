#include "engine/world.h"

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/base/hash_words.h"
#include "engine/base/parallel.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToHashAnEntity = 20;

// Works out the sums that are not known: all of them, or some cohorts' chained terms.
void CompleteSums(WorldImpl& world) {
  struct Task {
    const Cohort* cohort;
    const Chunk* chunk;
    HashSums sums;
  };
  KeptHash& hash = world.entities.hash();
  const bool starts_over = !hash.is_kept();
  if (starts_over) hash.KeepFromZero(world.entities.cohorts().size());
  std::vector<Task> tasks;
  std::size_t entities = 0;
  for (const Cohort& cohort : world.entities.cohorts()) {
    if (!starts_over && hash.KnowsChainedTerms(cohort)) continue;
    hash.KeepChainedTermsFromZero(cohort);
    for (const Chunk& chunk : cohort.chunks) tasks.push_back({&cohort, &chunk});
    entities += cohort.size;
  }
  const auto hash_of = starts_over ? HashOfChunk : HashOfChainedRules;
  RunTasks(world.workers, tasks.size(), entities * kNanosToHashAnEntity,
           [&](std::size_t i) { tasks[i].sums = hash_of(*tasks[i].cohort, *tasks[i].chunk); });
  for (const Task& task : tasks) hash.Add(*task.cohort, task.sums, /*changes=*/0);
}

std::uint64_t SumPositionTerms(const WorldImpl& world) {
  constexpr std::size_t kNanosToHashAPosition = 4;
  const std::span<PlaceTable* const> tables = world.entities.directory().tables();
  std::atomic<std::uint64_t> sum = 0;
  RunTasks(world.workers, tables.size(), world.entities.size() * kNanosToHashAPosition,
           [&](std::size_t i) { sum += HashOfPositions(*tables[i], world.entities.cohorts()); });
  return sum;
}

}  // namespace

std::uint64_t StateHash(World& world) {
  return HashOfValues(world.impl().config.hash, HashWithoutConfig(world));
}

std::uint64_t HashWithoutConfig(World& world) {
  WorldImpl& impl = world.impl();
  CompleteSums(impl);
  if (!impl.entities.hash().KnowsPositionTerms())
    impl.entities.hash().SetPositionTerms(SumPositionTerms(impl));
  const std::uint64_t entities = impl.entities.hash().Read(impl.entities.size()) +
                                 impl.entities.keys().hash() + impl.lod.HashOfPins();
  return HashOfValues(impl.tick, impl.time, world.paused, ToNumber(impl.entities.next_id()),
                      impl.viewers.hash(), entities);
}

}  // namespace tickwell
