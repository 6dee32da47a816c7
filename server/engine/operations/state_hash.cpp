#include "engine/state_hash.h"

#include <cstddef>
#include <vector>

#include "engine/base/hash_words.h"
#include "engine/base/parallel.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToHashAnEntity = 20;

// Starts to keep the sums of each cohort that has none.
void HashDroppedCohorts(WorldImpl& world) {
  struct Task {
    Cohort* cohort;
    const Chunk* chunk;
    HashSums sums;
  };
  std::vector<Task> tasks;
  std::size_t entities = 0;
  for (Cohort& cohort : world.entities.cohorts()) {
    if (cohort.hash.is_kept()) continue;
    cohort.hash.KeepFromZero();
    for (const Chunk& chunk : cohort.chunks) tasks.push_back({&cohort, &chunk});
    entities += cohort.size;
  }
  RunTasks(world.workers, tasks.size(), entities * kNanosToHashAnEntity, [&](std::size_t i) {
    HashSums sums;
    for (std::size_t row = 0; row < tasks[i].chunk->rows.size(); ++row) {
      sums += HashOfEntity({*tasks[i].cohort, *tasks[i].chunk, row});
    }
    tasks[i].sums = sums;
  });
  for (const Task& task : tasks) task.cohort->hash.Add(task.sums, 0, task.cohort->size);
}

}  // namespace

std::uint64_t StateHash(World& world) {
  return HashOfValues(world.impl().config.hash, HashWithoutConfig(world));
}

std::uint64_t HashWithoutConfig(World& world) {
  WorldImpl& impl = world.impl();
  HashDroppedCohorts(impl);
  std::uint64_t entities = impl.entities.keys().hash() + impl.lod.HashOfPins();
  for (Cohort& cohort : impl.entities.cohorts()) entities += cohort.hash.Read();
  return HashOfValues(impl.tick, impl.time, impl.paused, ToNumber(impl.entities.next_id()),
                      impl.viewers.hash(), entities);
}

}  // namespace tickwell
