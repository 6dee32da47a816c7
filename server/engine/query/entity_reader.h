#pragma once

#include <vector>

#include "engine/event.h"
#include "engine/lod/schedule.h"
#include "engine/regeneration/advance.h"
#include "engine/regeneration/draft.h"
#include "engine/regeneration/entity_state.h"
#include "engine/storage/entity.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// Reads entities as of their last update or, if `projected`, as an update to the present would
// leave them. It changes nothing: an update that writes to cells is tried on a draft. What it
// returns lasts until the next call.
class EntityReader {
 public:
  EntityReader(const World& world, bool projected) : world_(world), projected_(projected) {}

  EntityState Read(const ConstEntity& entity) {
    const EntityTemplate& kind = entity.kind();
    const Micros updated_at = entity.updated_at();
    if (!Projects(entity) || updated_at == world_.time) return {kind, entity.row(), updated_at};
    const bool is_cut = kind.has_cuts && entity.row().time(*kind.wake_column) <= world_.time;
    if (kind.has_chained_rules || is_cut) return Copy(entity).state();
    return {kind, entity.row(), world_.time};
  }

  // The same, as a draft that the caller may take further.
  Subject Copy(const ConstEntity& entity) {
    Subject subject = draft_.CopyOf(world_.entities, entity);
    events_.clear();
    if (Projects(entity)) Advance(subject, world_.time, events_);
    return subject;
  }

  // Those that the update of the last Copy would raise.
  std::vector<Event>& events() { return events_; }

 private:
  bool Projects(const ConstEntity& entity) const { return projected_ && !IsFrozen(entity.cohort); }

  const World& world_;
  bool projected_;
  Draft draft_;
  std::vector<Event> events_;
};

}  // namespace tickwell
