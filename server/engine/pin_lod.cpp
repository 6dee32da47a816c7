#include "engine/pin_lod.h"

#include <utility>

#include "engine/names.h"

namespace tickwell {

Result<Skipped> PinLod(World& world, const PinLodCommand& command) {
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(world, command));
  std::erase(targets.ids, kMissing);
  for (const EntityId id : targets.ids) {
    const EntityTemplate& kind = world.entities[id].kind();
    if (kind.lod) continue;
    return InvalidArgument(
        "ids: entity {} is a {}, which has no `simulation_lod` trait and is always High; leave it "
        "out",
        ToNumber(id), Quoted(kind.name));
  }

  for (const EntityId id : targets.ids) {
    const Entity entity = world.entities[id];
    world.lod.ClassifierOf(entity.kind())->Pin(PlaceIn(entity.row()), command.tier);
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
