#include "engine/transaction.h"

#include "engine/world/records.h"
#include "engine/world/world_impl.h"

#include <stdexcept>
#include <utility>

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

}  // namespace

Transaction::Transaction(World& world) : world_(&world.impl()) {
  if (world_->undo_log) throw std::logic_error("a Transaction cannot begin inside another");
  world_->undo_log = {.next_id = world_->entities.next_id(), .paused = world.paused};
}

Transaction::~Transaction() {
  if (world_ == nullptr) return;
  const UndoLog& undo = *world_->undo_log;
  RollBackEntities(*world_, undo);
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
