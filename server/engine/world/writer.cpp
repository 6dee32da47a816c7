#include "engine/world/writer.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "engine/world/entity_write.h"
#include "engine/world/finish_events.h"
#include "engine/world/shared_writes.h"
#include "engine/world/targets.h"

namespace tickwell {
namespace {

class Writer {
 public:
  Writer(WorldImpl& world, const Writes& writes, std::span<const EntityId> ids,
         ModifyResult& result)
      : world_(world),
        writes_(writes),
        ids_(ids),
        result_(result),
        write_(world, writes, world.events),
        folder_(world.event_limit) {}

  void RunOnOneThread() {
    Prefetcher prefetcher(world_.entities, ids_, std::bind_front(&EntityWrite::CellsRead, write_));
    for (std::size_t row = 0; row < ids_.size(); ++row) {
      prefetcher.Before(row);
      if (ids_[row] != kMissing) WriteRow(row);
    }
  }

  // In slices, since events are folded only when they are finished.
  void RunOnAllThreads() {
    constexpr std::size_t kRowsInSlice = 16'384;
    for (std::size_t first = 0; first < ids_.size(); first += kRowsInSlice) {
      const std::size_t end = std::min(first + kRowsInSlice, ids_.size());
      for (UnfinishedWrite& write : ShareWrites(world_, writes_, ids_, first, end)) Finish(write);
    }
  }

  std::vector<std::size_t> TakeDroppedRows() { return std::move(dropped_rows_); }

 private:
  void WriteRow(std::size_t row) {
    const std::size_t first_event = world_.events.size();
    if (world_.entities.Contains(ids_[row]) && CatchUp(ids_[row])) {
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
  bool CatchUp(EntityId id) {
    const Entity entity = world_.entities[id];
    if (!write_.MustCatchUp(entity)) return true;
    const std::size_t first_event = world_.events.size();
    world_.entities.hash().Add(entity.cohort, write_.CatchUp(id, entity), 1);
    FinishEvents(world_, first_event);
    return world_.entities.Contains(id);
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
  return writer.TakeDroppedRows();
}

}  // namespace tickwell
