#include "engine/pin_lod.h"

#include <cstddef>

#include "engine/names.h"
#include "engine/request_checks.h"

namespace tickwell {

Status PinLod(World& world, const PinLodCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesExist(world.entities, command.ids));
  for (std::size_t i = 0; i < command.ids.size(); ++i) {
    const EntityTemplate& kind = world.entities[command.ids[i]].kind();
    if (kind.lod) continue;
    return InvalidArgument(
        "ids[{}]: entity {} is a {}, which has no `simulation_lod` trait and is always High; leave "
        "it out",
        i, ToNumber(command.ids[i]), Quoted(kind.name));
  }

  for (const EntityId id : command.ids) {
    world.lod.ClassifierOf(world.entities[id].kind())->Pin(id, command.tier);
  }
  return {};
}

}  // namespace tickwell
