#include "engine/despawn.h"

#include <utility>

#include "engine/world/finish_events.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {

Result<Skipped> Despawn(World& world, const DespawnCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  impl.ClearEvents();
  for (const EntityId id : targets.ids) {
    if (!impl.entities.Contains(id)) continue;
    impl.events.push_back({.type = EventType::kDespawned,
                           .id = id,
                           .kind = &impl.entities[id].kind(),
                           .time = impl.time});
    FinishEvents(impl, impl.events.size() - 1);
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
