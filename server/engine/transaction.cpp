#include "engine/transaction.h"

#include "engine/entity_record.h"

namespace tickwell {
namespace {

void RollBackEntities(World& world, const UndoLog& undo) {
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

Transaction::Transaction(World& world) : world_(world) {
  world.undo_log = {.next_id = world.entities.next_id(), .paused = world.paused};
}

Transaction::~Transaction() {
  if (!world_.undo_log) return;
  const UndoLog& undo = *world_.undo_log;
  RollBackEntities(world_, undo);
  for (const auto& [name, viewer] : undo.viewers) {
    if (viewer) {
      world_.viewers.Set(name, *viewer);
    } else {
      world_.viewers.Remove(name);
    }
  }
  world_.paused = undo.paused;
  world_.events.clear();
  world_.undo_log.reset();
}

}  // namespace tickwell
