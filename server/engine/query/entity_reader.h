#pragma once

#include <vector>

#include "engine/entity/advance.h"
#include "engine/entity/entity_view.h"
#include "engine/event.h"
#include "engine/queries.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

inline EffectState StateOf(const Instance& instance, const MutableEntity& entity) {
  const Effect& effect = entity.EffectOf(instance);
  EffectState state{.name = effect.name,
                    .strength = instance.strength,
                    .source = instance.source,
                    .dormant = !instance.is_awake};
  if (effect.every) state.progress = instance.ProgressAt(effect, entity.updated_at);
  if (instance.ends_at() != kNever) state.time_left = instance.ends_at() - entity.updated_at;
  return state;
}

// Reads entities as of their last update or, if `projected`, as an update to the present would
// leave them. It changes nothing: an update that writes to cells is tried on a scratch copy. What
// it returns lasts until the next call.
//
// Once a Slice has run out, it no longer projects long updates. So its user must end by looking at
// the status of the world's checkpoints.
class EntityReader {
 public:
  EntityReader(const WorldImpl& world, bool projected) : world_(world), projected_(projected) {}

  EntityView Read(const ConstEntity& entity) {
    if (MustCopy(entity)) return Copy(entity).view();
    return {entity.archetype(), entity.row(), Projects(entity) ? world_.time : entity.updated_at()};
  }

  // Whether reading the entity needs an update on a scratch copy, which may take long.
  bool MustCopy(const ConstEntity& entity) const {
    const Archetype& archetype = entity.archetype();
    if (!Projects(entity) || entity.updated_at() == world_.time) return false;
    return archetype.has_chained_rules ||
           (archetype.has_cuts && entity.row().time(*archetype.wake_column) <= world_.time);
  }

  // The same, as a scratch copy that the caller may take further.
  MutableEntity Copy(const ConstEntity& entity) {
    MutableEntity state = CopyToScratch(entity, scratch_);
    events_.clear();
    std::size_t no_events = 0;
    Checkpoints& checkpoints = *world_.checkpoints;
    if (Projects(entity) && checkpoints.Prepare(state, world_.time, no_events))
      checkpoints.Advance(state, world_.time, events_);
    return state;
  }

  bool HasEffect(const ConstEntity& entity, EffectIndex effect) {
    if (entity.archetype().has_actions && MustCopy(entity))
      return tickwell::HasEffect(Copy(entity).instances(), effect);
    if (!tickwell::HasEffect(entity.instances(), effect)) return false;
    const bool may_have_ended =
        Projects(entity) && entity.row().time(*entity.archetype().wake_column) <= world_.time;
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
