#include "engine/world/writer.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/base/parallel.h"
#include "engine/entity/write.h"
#include "engine/event.h"
#include "engine/types.h"
#include "engine/world/catch_up.h"
#include "engine/world/entity_write.h"
#include "engine/world/records.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// A row of a command that threads could not finish.
struct UnfinishedWrite {
  std::size_t row = 0;
  std::vector<Event> events;  // That its write raised. Without any, it has yet to be written.
};

constexpr std::size_t kNanosToWrite = 50;

// One thread's rows, in order. Each has cache lines of its own.
struct alignas(64) WriteTask {
  std::vector<EntityId> ids;
  std::vector<std::size_t> rows;
  std::vector<HashSums> hash_changes;  // By cohort.
  std::vector<UnfinishedWrite> unfinished;
  Notices notices;
};

// Whether a catch-up can raise events: any number, which must be folded before the next catch-up.
bool MayRaiseEventsUntil(const Entity& entity, Micros now) {
  const Archetype& archetype = entity.archetype();
  return archetype.has_chained_rules ||
         (archetype.wake_column && entity.row().time(*archetype.wake_column) <= now);
}

void RunWriteTask(WorldImpl& world, const Writes& writes, WriteTask& task) {
  std::vector<Event> events;
  const EntityWrite write(world, writes, events, task.notices);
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

// Whether threads would write so many rows sooner than one does.
bool AreWorthSharing(const Workers& workers, std::size_t rows) {
  return CountRanges(workers, rows * kNanosToWrite) > 1;
}

// Writes the rows from `first` up to `end` on all threads, each of which has chunks of its own.
// The writes may not change effects. The caller must finish the result in its order.
std::vector<UnfinishedWrite> ShareWrites(WorldImpl& world, const Writes& writes,
                                         std::span<const EntityId> ids, std::size_t first,
                                         std::size_t end) {
  constexpr std::size_t kAhead = 32;
  const std::size_t nanos = (end - first) * kNanosToWrite;
  std::vector<WriteTask> tasks(CountRanges(world.workers, nanos));
  std::vector<UnfinishedWrite> unfinished;
  for (std::size_t row = first; row < end; ++row) {
    if (row + kAhead < end) world.entities.PrefetchLocation(ids[row + kAhead]);
    if (ids[row] == kMissing) continue;
    const Place place = world.entities.Find(ids[row]);
    if (!place.exists()) {
      unfinished.push_back({row});
      continue;
    }
    const Location location = place.location();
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
    world.notices.TakeFrom(task.notices);
  }
  hash.AddTerms(0, /*changes=*/end - first);
  std::ranges::sort(unfinished, {}, &UnfinishedWrite::row);
  return unfinished;
}

class Writer {
 public:
  Writer(WorldImpl& world, const Writes& writes, std::span<const EntityId> ids,
         ModifyResult& result)
      : world_(world),
        writes_(writes),
        ids_(ids),
        result_(result),
        write_(world, writes, world.events, world.notices),
        folder_(world.event_limit) {}

  void RunOnOneThread() {
    Prefetcher prefetcher(world_.entities, ids_, std::bind_front(&EntityWrite::CellsRead, write_));
    for (std::size_t row = 0; row < ids_.size(); ++row) {
      prefetcher.Before(row);
      if (ids_[row] != kMissing) WriteRow(row);
    }
  }

  // Works in batches, since events are folded only when a batch's writes are finished.
  void RunOnAllThreads() {
    constexpr std::size_t kRowsInPart = 16'384;
    for (std::size_t first = 0; first < ids_.size(); first += kRowsInPart) {
      const std::size_t end = std::min(first + kRowsInPart, ids_.size());
      for (UnfinishedWrite& write : ShareWrites(world_, writes_, ids_, first, end)) Finish(write);
    }
  }

  std::vector<std::size_t> TakeDroppedRows() { return std::move(dropped_rows_); }

 private:
  void WriteRow(std::size_t row) {
    const std::size_t first_event = world_.events.size();
    if (world_.entities.Contains(ids_[row]) && CatchUpIfItMust(ids_[row])) {
      Apply(row);
    } else {
      dropped_rows_.push_back(row);
    }
    if (world_.events.size() > first_event) folder_.Fold(world_.events, first_event);
  }

  void Finish(UnfinishedWrite& write) {
    if (write.events.empty()) {
      WriteRow(write.row);
      return;
    }
    const std::size_t first_event = world_.events.size();
    std::ranges::move(write.events, std::back_inserter(world_.events));
    FinishEvents(world_, first_event);
    folder_.Fold(world_.events, first_event);
  }

  // Returns whether the entity is still there.
  bool CatchUpIfItMust(EntityId id) {
    return !write_.MustCatchUp(world_.entities[id]) || CatchUp(world_, id);
  }

  void Apply(std::size_t row) {
    const Entity entity = world_.entities[ids_[row]];
    const std::size_t first_event = world_.events.size();
    world_.entities.hash().Add(entity.cohort, write_.Apply(ids_[row], entity, row), 1);
    if (!result_.values.empty()) result_.ids.push_back(ids_[row]);
    for (auto& [slot, values] : result_.values) values.push_back(Open(entity).view().Value(slot));
    if (world_.events.size() > first_event) FinishEvents(world_, first_event);
  }

  WorldImpl& world_;
  const Writes& writes_;
  std::span<const EntityId> ids_;
  ModifyResult& result_;
  EntityWrite write_;
  EventFolder folder_;
  std::vector<std::size_t> dropped_rows_;
};

}  // namespace

std::vector<std::size_t> WriteEntities(WorldImpl& world, const ModifyPlan& plan,
                                       std::span<const EntityId> ids, ModifyResult& result) {
  for (const Slot slot : plan.returned) result.values.push_back({.slot = slot});
  Writer writer(world, plan.writes, ids, result);
  if (plan.returned.empty() && !plan.writes.ChangesEffects() &&
      AreWorthSharing(world.workers, ids.size())) {
    writer.RunOnAllThreads();
  } else {
    writer.RunOnOneThread();
  }
  ServeNotices(world);
  if ((plan.writes.written.slots & world.config.sides).any()) world.NoteForAuras(ids);
  return writer.TakeDroppedRows();
}

}  // namespace tickwell
