#include "engine/world/shared_writes.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/world/entity_write.h"
#include "engine/world/targets.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToWrite = 50;

// One thread's rows, in order. Each has cache lines of its own.
struct alignas(64) WriteTask {
  std::vector<EntityId> ids;
  std::vector<std::size_t> rows;
  std::vector<HashSums> hash_changes;  // By cohort.
  std::vector<UnfinishedWrite> unfinished;
};

// Such a catch-up can raise any number of events, which must be folded before the next begins.
bool MayRaiseEventsUntil(const Entity& entity, Micros now) {
  const Archetype& kind = entity.kind();
  return kind.has_chained_rules ||
         (kind.wake_column && entity.row().time(*kind.wake_column) <= now);
}

void RunWriteTask(WorldImpl& world, const Writes& writes, WriteTask& task) {
  std::vector<Event> events;
  const EntityWrite write(world, writes, events);
  Prefetcher prefetcher(world.entities, task.ids, std::bind_front(&EntityWrite::CellsRead, write));
  std::unordered_set<EntityId> despawned;
  task.hash_changes.resize(world.entities.cohorts().size());
  for (std::size_t i = 0; i < task.ids.size(); ++i) {
    prefetcher.Before(i);
    const EntityId id = task.ids[i];
    const Entity entity = world.entities[id];
    const bool must_catch_up = write.MustCatchUp(entity);
    if ((must_catch_up && MayRaiseEventsUntil(entity, world.time)) || despawned.contains(id)) {
      task.unfinished.push_back({task.rows[i]});
      continue;
    }
    HashSums& hash_change = task.hash_changes[entity.cohort.index];
    if (must_catch_up) hash_change += write.CatchUp(id, entity);
    hash_change += write.Apply(id, entity, task.rows[i]);
    if (events.empty()) continue;
    if (std::ranges::count(events, EventType::kDespawned, &Event::type) > 0) despawned.insert(id);
    task.unfinished.push_back({task.rows[i], std::exchange(events, {})});
  }
}

}  // namespace

bool AreWorthSharing(const Workers& workers, std::size_t rows) {
  return CountRanges(workers, rows * kNanosToWrite) > 1;
}

std::vector<UnfinishedWrite> ShareWrites(WorldImpl& world, const Writes& writes,
                                         std::span<const EntityId> ids, std::size_t first,
                                         std::size_t end) {
  const std::size_t nanos = (end - first) * kNanosToWrite;
  std::vector<WriteTask> tasks(CountRanges(world.workers, nanos));
  std::vector<UnfinishedWrite> unfinished;
  for (std::size_t row = first; row < end; ++row) {
    if (ids[row] == kMissing) continue;
    const Location location = world.entities.Locate(ids[row]);
    if (!location.exists()) {
      unfinished.push_back({row});
      continue;
    }
    WriteTask& task = tasks[(location.cohort + location.chunk) % tasks.size()];
    task.ids.push_back(ids[row]);
    task.rows.push_back(row);
  }

  RunTasks(world.workers, tasks.size(), nanos,
           [&](std::size_t i) { RunWriteTask(world, writes, tasks[i]); });

  KeptHash& hash = world.entities.hash();
  for (WriteTask& task : tasks) {
    for (const Cohort& cohort : world.entities.cohorts())
      hash.Add(cohort, task.hash_changes[cohort.index], /*changes=*/0);
    std::ranges::move(task.unfinished, std::back_inserter(unfinished));
  }
  hash.AddTerms(0, /*changes=*/end - first);
  std::ranges::sort(unfinished, {}, &UnfinishedWrite::row);
  return unfinished;
}

}  // namespace tickwell
