#include "engine/transaction.h"

#include <cstddef>
#include <ranges>
#include <stdexcept>
#include <utility>
#include <vector>

#include "engine/world/mover.h"
#include "engine/world/records.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

void RollBackEntities(WorldImpl& world, const UndoLog& undo) {
  // All go before any comes back, since a key may have changed hands.
  for (EntityId id = undo.next_id; id < world.entities.next_id(); id = id + 1) {
    if (world.entities.Contains(id)) RemoveEntity(world, id);
  }
  for (const auto& [id, record] : undo.entities) {
    if (world.entities.Contains(id)) RemoveEntity(world, id);
  }
  for (const auto& [id, record] : undo.entities) InsertEntity(world, record);
  world.entities.set_next_id(undo.next_id);
}

// It comes after the records, which may have been saved between two moves.
void RollBackMove(WorldImpl& world, const UndoLog::Moved& moved) {
  PositionColumns origins;
  for (const Position& origin : moved.origins) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) origins[axis].push_back(origin[axis]);
  }
  MoveEntities(world, LocateMovers(world, moved.ids), origins);
}

}  // namespace

Transaction::Transaction(World& world) : world_(&world.impl()) {
  if (world_->undo_log) throw std::logic_error("a Transaction cannot begin inside another");
  world_->undo_log = {.next_id = world_->entities.next_id(), .paused = world.paused};
}

Transaction::~Transaction() {
  if (world_ == nullptr) return;
  const UndoLog& undo = *world_->undo_log;
  RollBackEntities(*world_, undo);
  for (const UndoLog::Moved& moved : std::views::reverse(undo.moves)) RollBackMove(*world_, moved);
  for (const auto& [name, viewer] : undo.viewers) {
    if (viewer) {
      world_->viewers.Set(name, *viewer);
    } else {
      world_->viewers.Remove(name);
    }
  }
  world_->paused = undo.paused;
  world_->events.clear();
  world_->undo_log.reset();
}

void Transaction::Commit() {
  if (world_ != nullptr) std::exchange(world_, nullptr)->undo_log.reset();
}

}  // namespace tickwell
