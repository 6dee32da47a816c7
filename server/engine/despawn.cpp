#include "engine/despawn.h"

#include "engine/request_checks.h"

namespace tickwell {

Status Despawn(World& world, const DespawnCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesExist(world.entities, command.ids));
  for (const EntityId id : command.ids) {
    if (!world.entities.Contains(id)) continue;
    const Entity entity = world.entities[id];
    if (LodClassifier* classifier = world.lod.ClassifierOf(entity.kind())) {
      classifier->Remove({id, entity.row().position()}, entity.cohort.tier);
    }
    world.entities.Remove(id);
  }
  return {};
}

}  // namespace tickwell
