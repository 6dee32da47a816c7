#include "engine/state_hash.h"

#include <cstddef>
#include <vector>

#include "engine/hash/terms.h"
#include "engine/hash/words.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToHashAnEntity = 20;

// Starts to keep the sums of each cohort that has none.
void HashDroppedCohorts(World& world) {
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
  world.workers.Run(tasks.size(), entities * kNanosToHashAnEntity, [&](std::size_t i) {
    HashSums sums;
    for (std::size_t row = 0; row < tasks[i].chunk->rows.size(); ++row) {
      sums += HashOfEntity({*tasks[i].cohort, *tasks[i].chunk, row}, world.entities.effects());
    }
    tasks[i].sums = sums;
  });
  for (const Task& task : tasks) task.cohort->hash.Add(task.sums, 0, task.cohort->size);
}

}  // namespace

std::uint64_t StateHash(World& world) {
  return HashOfValues(world.config.hash, HashWithoutConfig(world));
}

std::uint64_t HashWithoutConfig(World& world) {
  HashDroppedCohorts(world);
  std::uint64_t entities = world.entities.keys().hash() + world.lod.HashOfPins();
  for (Cohort& cohort : world.entities.cohorts()) entities += cohort.hash.Read();
  return HashOfValues(world.tick, world.time, world.paused, ToNumber(world.entities.next_id()),
                      world.viewers.hash(), entities);
}

}  // namespace tickwell
