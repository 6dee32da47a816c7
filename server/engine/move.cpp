#include "engine/move.h"

#include <cstddef>

#include "engine/request_checks.h"

namespace tickwell {

Status Move(World& world, const MoveCommand& command) {
  Problems problems;
  CheckPositions(command.positions, command.ids.size(), FieldPath("positions"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesExist(world.entities, command.ids));

  for (std::size_t i = 0; i < command.ids.size(); ++i) {
    const Entity entity = world.entities[command.ids[i]];
    const Position origin = entity.row().position();
    const Position destination = PositionInRow(command.positions, i, origin);
    entity.row().set_position(destination);
    if (LodClassifier* classifier = world.lod.ClassifierOf(entity.kind())) {
      classifier->Move({command.ids[i], origin}, destination);
    }
  }
  return {};
}

}  // namespace tickwell
