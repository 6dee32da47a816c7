#include "engine/despawn.h"

#include <utility>

#include "engine/buffers.h"
#include "engine/settle_events.h"

namespace tickwell {

Result<Skipped> Despawn(World& world, const DespawnCommand& command) {
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(world, command));
  Recycle(world.events);
  for (const EntityId id : targets.ids) {
    if (!world.entities.Contains(id)) continue;
    world.events.push_back({.type = EventType::kDespawned,
                            .id = id,
                            .kind = &world.entities[id].kind(),
                            .time = world.time});
    SettleEvents(world, world.events.size() - 1);
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
