#pragma once

#include <vector>

#include "engine/entity/advance.h"
#include "engine/entity/entity_view.h"
#include "engine/event.h"
#include "engine/storage/entity.h"
#include "engine/storage/entity_access.h"
#include "engine/storage/schedule.h"
#include "engine/units.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Reads entities as of their last update or, if `projected`, as an update to the present would
// leave them. It changes nothing: an update that writes to cells is tried on a scratch copy. What
// it returns lasts until the next call.
class EntityReader {
 public:
  EntityReader(const WorldImpl& world, bool projected) : world_(world), projected_(projected) {}

  EntityView Read(const ConstEntity& entity) {
    const Archetype& kind = entity.kind();
    const Micros updated_at = entity.updated_at();
    if (!Projects(entity) || updated_at == world_.time) return {kind, entity.row(), updated_at};
    const bool is_cut = kind.has_cuts && entity.row().time(*kind.wake_column) <= world_.time;
    if (kind.has_chained_rules || is_cut) return Copy(entity).view();
    return {kind, entity.row(), world_.time};
  }

  // The same, as a scratch copy that the caller may take further.
  MutableEntity Copy(const ConstEntity& entity) {
    MutableEntity state = CopyToScratch(entity, scratch_);
    events_.clear();
    if (Projects(entity)) Advance(state, world_.time, events_);
    return state;
  }

  bool HasEffect(const ConstEntity& entity, EffectIndex effect) {
    if (!tickwell::HasEffect(entity.instances(), effect)) return false;
    const bool may_have_ended =
        Projects(entity) && entity.row().time(*entity.kind().wake_column) <= world_.time;
    return !may_have_ended || tickwell::HasEffect(Copy(entity).instances(), effect);
  }

  // Those that the update of the last Copy would raise.
  std::vector<Event>& events() { return events_; }

 private:
  bool Projects(const ConstEntity& entity) const { return projected_ && !IsFrozen(entity.cohort); }

  const WorldImpl& world_;
  bool projected_;
  EntityRecord scratch_;
  std::vector<Event> events_;
};

}  // namespace tickwell
