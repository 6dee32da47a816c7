#include "engine/move.h"

#include <cstddef>
#include <utility>

#include "engine/hash/terms.h"
#include "engine/request_checks.h"

namespace tickwell {

Result<Skipped> Move(World& world, const MoveCommand& command) {
  Problems problems;
  CheckPositions(command.positions, command.ids.size() + command.keys.size(),
                 FieldPath("positions"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(world, command));

  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    if (targets.ids[i] == kMissing) continue;
    const Entity entity = world.entities[targets.ids[i]];
    const Position origin = entity.row().position();
    const Position destination = PositionInRow(command.positions, i, origin);
    WithdrawFromHash(entity, world.entities.effects());
    entity.row().set_position(destination);
    DepositInHash(entity, world.entities.effects());
    if (LodClassifier* classifier = world.lod.ClassifierOf(entity.kind())) {
      classifier->Move({targets.ids[i], origin}, destination);
    }
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
