// Giving entities the time that they are owed, in slices where that takes long. See checkpoints.h.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/status.h"
#include "engine/storage/cohort.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Whether any entity may be owed a long update, in a slice. It looks at none of them.
bool MayOweLongUpdates(const WorldImpl& world);

// Prepares checkpoints for the long catch-ups of the entities for which `catches_up(entity)` holds.
// `ids` must be in the order of their events, of which the first `events` are kept whole.
template <typename Predicate>
Status PrepareCatchUps(const WorldImpl& world, std::span<const EntityId> ids, std::size_t events,
                       const Predicate& catches_up) {
  if (!MayOweLongUpdates(world)) return {};
  for (const EntityId id : ids) {
    if (!world.entities.Contains(id)) continue;
    const ConstEntity entity = world.entities[id];
    if (entity.cohort.updated_at == world.time || IsFrozen(entity.cohort) || !catches_up(entity))
      continue;
    if (!world.checkpoints->Prepare(entity, world.time, events)) break;
  }
  return world.checkpoints->status();
}

inline Status PrepareCatchUps(const WorldImpl& world, std::span<const EntityId> ids,
                              std::size_t events) {
  return PrepareCatchUps(world, ids, events, [](const ConstEntity& /*entity*/) { return true; });
}

// The same for every entity.
Status PrepareCatchUpOfAll(const WorldImpl& world);

// The entities whose update at the end of the frame may be long, sorted by id.
std::vector<EntityId> FindBusyEntities(const EntityStore& entities, FrameSpan frame);

// The same for the prompt entities that have cuts in the frame, though their cohorts are not due.
std::vector<EntityId> FindBusyPromptEntities(const EntityStore& entities, FrameSpan frame);

// Prepares checkpoints for those of the entities' updates until `time` that are long.
Status PrepareUpdates(const WorldImpl& world, std::span<const EntityId> ids, Micros time,
                      Goal goal);
// The same for a frame: for the cohorts that are due, and once it is classified, for the rest.
Status PrepareDueUpdates(const WorldImpl& world, FrameSpan frame);
Status PrepareOtherUpdates(WorldImpl& world, FrameSpan frame);

void CatchUpAll(WorldImpl& world);

// Brings one entity up to the present for a command, unless it is frozen, and finishes the events.
// Returns whether it is still there. ServeNotices must follow.
bool CatchUp(WorldImpl& world, EntityId id);

}  // namespace tickwell
