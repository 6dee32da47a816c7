#include "engine/commands.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "engine/world/mover.h"
#include "engine/world/records.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

void RollBackEntities(WorldImpl& world, const UndoLog& undo) {
  // Remove all before restoring any, since a key may have passed from one entity to another.
  for (EntityId id = undo.next_id; id < world.entities.next_id(); id = id + 1) {
    if (world.entities.Contains(id)) RemoveEntity(world, id);
  }
  for (const auto& [id, saved] : undo.entities) {
    if (world.entities.Contains(id)) RemoveEntity(world, id);
  }
  for (const auto& [id, saved] : undo.entities) InsertEntity(world, saved.record);
  world.entities.set_next_id(undo.next_id);
}

// Must run after RollBackEntities, whose records may have been saved between two moves.
void RollBackMove(WorldImpl& world, const UndoLog& undo, std::size_t index) {
  const UndoLog::Moved& moved = undo.moves[index];
  std::vector<EntityId> ids;
  PositionColumns origins;
  for (std::size_t i = 0; i < moved.ids.size(); ++i) {
    const auto saved = undo.entities.find(moved.ids[i]);
    if (saved != undo.entities.end() && saved->second.moves_before <= index) continue;
    ids.push_back(moved.ids[i]);
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      origins[axis].push_back(moved.origins[i][axis]);
  }
  MoveEntities(world, CheckMovers(world, ids), origins);
}

void RollBackViewers(WorldImpl& world, const UndoLog& undo) {
  for (const auto& [name, viewer] : undo.viewers) {
    if (viewer) {
      world.viewers.Set(name, *viewer);
    } else {
      world.viewers.Remove(name);
    }
  }
}

// Where both have saved something, the outer one has the older state.
void AddToOuter(UndoLog& inner, UndoLog& outer) {
  std::erase_if(inner.entities, [&](const auto& saved) { return saved.first >= outer.next_id; });
  for (auto& [id, saved] : inner.entities) saved.moves_before += outer.moves.size();
  outer.entities.merge(inner.entities);
  outer.viewers.merge(inner.viewers);
  std::ranges::move(inner.moves, std::back_inserter(outer.moves));
}

}  // namespace

Transaction::Transaction(World& world) : world_(&world), outer_(std::move(world.impl().undo_log)) {
  world.impl().undo_log = std::make_unique<UndoLog>(
      UndoLog{.next_id = world.impl().entities.next_id(), .paused = world.paused});
}

Transaction::~Transaction() {
  if (world_ == nullptr) return;
  WorldImpl& world = world_->impl();
  const std::unique_ptr<UndoLog> undo = std::exchange(world.undo_log, std::move(outer_));
  RollBackEntities(world, *undo);
  RollBackViewers(world, *undo);
  for (std::size_t move = undo->moves.size(); move-- > 0;) RollBackMove(world, *undo, move);
  MoveFollowers(world);
  world_->paused = undo->paused;
  world.events.clear();
}

void Transaction::Commit() {
  if (world_ == nullptr) return;
  std::unique_ptr<UndoLog>& undo = std::exchange(world_, nullptr)->impl().undo_log;
  if (outer_) AddToOuter(*undo, *outer_);
  undo = std::move(outer_);
}

}  // namespace tickwell
