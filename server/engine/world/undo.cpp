#include "engine/world/undo.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <utility>

#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/mover.h"
#include "engine/world/records.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"

namespace tickwell {
namespace {

void AddDueRows(const Chunk& chunk, const DeadlineIndex& index, std::optional<Column> deadlines,
                Micros now, std::vector<EntityId>& ids) {
  if (!deadlines) return;
  index.ForEachDueRow(static_cast<double>(now), chunk.rows.size(), [&](std::size_t row) {
    if (chunk.rows[row].time(*deadlines) <= now) ids.push_back(chunk.rows[row].id());
  });
}

// As RegenerationProcessor::Run chooses them.
void AddThoseToUpdate(const Cohort& cohort, FrameSpan frame, std::vector<EntityId>& ids) {
  const Archetype& archetype = *cohort.archetype;
  const bool is_due = IsDue(cohort, frame);
  if (is_due ? cohort.updated_at == frame.end : IsFrozen(cohort)) return;
  for (const Chunk& chunk : cohort.chunks) {
    if (!is_due) {
      AddDueRows(chunk, chunk.cuts, archetype.cut_column, frame.end, ids);
    } else if (archetype.has_chained_rules) {
      for (std::size_t row = 0; row < chunk.rows.size(); ++row) ids.push_back(chunk.rows[row].id());
    } else {
      AddDueRows(chunk, chunk.wakes, archetype.wake_column, frame.end, ids);
    }
  }
}

void RemoveNewEntities(WorldImpl& world, EntityId first) {
  for (EntityId id = first; id < world.entities.next_id(); id = id + 1) {
    if (!world.entities.Contains(id)) continue;
    for (const std::string& name : world.viewers.FollowersOf(id)) world.viewers.Remove(name);
    RemoveEntity(world, id);
  }
  world.entities.set_next_id(first);
}

void UndoRecords(WorldImpl& world, std::span<const EntityRecord> records) {
  std::vector<EntityId> ids;
  ids.reserve(records.size());
  for (const EntityRecord& record : std::views::reverse(records)) ids.push_back(record.row().id());
  Prefetcher prefetcher(world.entities, ids, Prefetcher::AllCells);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    prefetcher.Before(i);
    if (ids[i] < world.entities.next_id()) RestoreEntity(world, records[records.size() - 1 - i]);
  }
}

void UndoMove(WorldImpl& world, const UndoLog::Moved& moved) {
  std::vector<EntityId> ids;
  PositionColumns origins;
  for (std::size_t i = 0; i < moved.ids.size(); ++i) {
    const Place place = world.entities.Find(moved.ids[i]);
    if (!place.exists() || place.route() != nullptr) continue;
    ids.push_back(moved.ids[i]);
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      origins[axis].push_back(moved.origins[i][axis]);
  }
  if (!ids.empty()) MoveEntities(world, CheckMovers(world, ids), origins);
}

void UndoViewers(WorldImpl& world, std::span<const UndoLog::Viewer> viewers) {
  for (const auto& [name, state] : std::views::reverse(viewers)) {
    if (state && (state->follow == EntityId{} || world.entities.Contains(state->follow))) {
      world.viewers.Set(name, *state);
    } else {
      world.viewers.Remove(name);
    }
  }
}

// It is empty, and has the memory for a tick like the last.
UndoLog TakeSpareLog(WorldImpl& world) {
  constexpr std::size_t kSpareRecords = 64;
  if (world.spare_logs.empty()) return {};
  UndoLog log = std::move(world.spare_logs.back());
  world.spare_logs.pop_back();
  log.Truncate({});
  log.Shrink(2 * world.undo_log.end().records + kSpareRecords);
  return log;
}

}  // namespace

const Savepoint* SavepointInUse(const WorldImpl& world) {
  for (const Savepoint& savepoint : std::views::reverse(world.transactions)) {
    if (savepoint.saves_entities) return &savepoint;
  }
  return world.past.empty() ? nullptr : &world.past.back().savepoint;
}

void SaveForUndo(WorldImpl& world, std::span<const EntityId> ids) {
  const Savepoint* savepoint = SavepointInUse(world);
  if (savepoint == nullptr) return;
  CompactUndoLogIfLong(world);
  Prefetcher prefetcher(world.entities, ids, Prefetcher::AllCells);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    prefetcher.Before(i);
    if (ids[i] < savepoint->next_id && world.entities.Contains(ids[i]))
      world.undo_log.AddRecord([&](EntityRecord& record) { LoadRecord(world, ids[i], record); });
  }
}

void SaveMoveForUndo(WorldImpl& world, std::span<const EntityId> ids,
                     std::vector<Position> origins) {
  if (SavepointInUse(world) == nullptr) return;
  CompactUndoLogIfLong(world);
  world.undo_log.AddMove({ids.begin(), ids.end()}, std::move(origins));
}

void SaveViewerForUndo(WorldImpl& world, const std::string& name) {
  if (SavepointInUse(world) == nullptr) return;
  CompactUndoLogIfLong(world);
  const ViewersByName& viewers = world.viewers.by_name();
  const auto viewer = viewers.find(name);
  world.undo_log.AddViewer(name,
                           viewer != viewers.end() ? std::optional(viewer->second) : std::nullopt);
}

void SaveFrameForUndo(WorldImpl& world, FrameSpan frame) {
  if (world.past.empty()) return;
  for (const auto& [name, viewer] : world.lod.expired_viewers())
    world.undo_log.AddViewer(name, viewer);
  std::vector<EntityId> ids;
  for (const Classification& change : world.lod.classifier().changes()) ids.push_back(change.id);
  for (const Cohort& cohort : world.entities.cohorts()) AddThoseToUpdate(cohort, frame, ids);
  SaveForUndo(world, ids);
}

void CompactUndoLogIfLong(WorldImpl& world) {
  constexpr std::size_t kAlwaysShort = 1'024;
  if (world.transactions.empty() && world.past.empty()) return;
  Savepoint& savepoint =
      world.transactions.empty() ? world.past.back().savepoint : world.transactions.back();
  const std::size_t most = std::max(world.entities.size() + world.viewers.by_name().size(),
                                    savepoint.count_when_compacted * 3 / 2);
  if (world.undo_log.CountSince(savepoint.mark) <= most + kAlwaysShort) return;
  world.undo_log.Compact(savepoint.mark, savepoint.next_id);
  savepoint.count_when_compacted = world.undo_log.CountSince(savepoint.mark);
}

// New entities go first, since one may have taken the key of another that is to come back.
void Undo(WorldImpl& world, const UndoLog& log, const Savepoint& savepoint) {
  RemoveNewEntities(world, savepoint.next_id);
  std::span<const EntityRecord> records = log.records();
  for (const UndoLog::Moved& moved :
       std::views::reverse(log.moves().subspan(savepoint.mark.moves))) {
    UndoRecords(world, records.subspan(moved.records_before));
    records = records.first(moved.records_before);
    UndoMove(world, moved);
  }
  UndoRecords(world, records.subspan(savepoint.mark.records));
  UndoViewers(world, log.viewers().subspan(savepoint.mark.viewers));
}

void BeginTick(World& world) {
  WorldImpl& impl = world.impl();
  if (impl.config.rewind_ticks == 0) return;
  if (impl.past.size() > impl.config.rewind_ticks) {
    impl.bytes_of_past -= impl.past.front().log.end().bytes;
    impl.spare_logs.push_back(std::move(impl.past.front().log));
    impl.past.pop_front();
  }
  if (!impl.past.empty()) {
    impl.bytes_of_past += impl.undo_log.end().bytes;
    impl.past.back().log = std::exchange(impl.undo_log, TakeSpareLog(impl));
  }
  PastTick& tick = impl.past.emplace_back();
  tick.savepoint = {.next_id = impl.entities.next_id(), .paused = world.paused};
  tick.tick = impl.tick;
  tick.time = impl.time;
  tick.cohorts_updated_at.reserve(impl.entities.cohorts().size());
  for (const Cohort& cohort : impl.entities.cohorts())
    tick.cohorts_updated_at.push_back(cohort.updated_at);
  tick.hash = impl.entities.hash();
}

void ForgetPast(WorldImpl& world) {
  world.past.clear();
  world.bytes_of_past = 0;
  world.undo_log = {};
  world.spare_logs.clear();
}

}  // namespace tickwell
