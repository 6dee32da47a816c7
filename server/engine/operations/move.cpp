#include "engine/move.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "engine/plans/request_checks.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {

Result<Skipped> Move(World& world, const MoveCommand& command) {
  WorldImpl& impl = world.impl();
  Problems problems;
  CheckPositions(command.positions, command.ids.size() + command.keys.size(),
                 FieldPath("positions"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));

  // The octrees take moves in batches, which are small enough to stay in the cache.
  constexpr std::size_t kMovesInBatch = 256;
  std::vector<std::vector<Relocation>> moves(impl.config.archetypes.size());
  const auto carry_out = [&](const Archetype& kind) {
    if (kind.lod) impl.lod.ClassifierOf(kind)->Move(moves[kind.index]);
    if (auto& places = impl.places[kind.index]) places->Move(moves[kind.index]);
    moves[kind.index].clear();
  };
  Prefetcher prefetcher(impl.entities, targets.ids, [&](const Archetype& /*kind*/) {
    return std::vector{AxisColumn(0), AxisColumn(1), AxisColumn(2)};
  });
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    prefetcher.Before(i);
    if (targets.ids[i] == kMissing) continue;
    const Entity entity = impl.entities[targets.ids[i]];
    const Position origin = entity.row().position();
    const Position destination = PositionInRow(command.positions, i, origin);
    if (destination == origin) continue;
    entity.row().set_position(destination);
    impl.entities.hash().AddTerms(
        HashOfPlace(targets.ids[i], entity.kind(), entity.cohort.tier, destination) -
            HashOfPlace(targets.ids[i], entity.kind(), entity.cohort.tier, origin),
        1);
    if (!entity.kind().lod && !impl.places[entity.kind().index]) continue;
    std::vector<Relocation>& of_kind = moves[entity.kind().index];
    of_kind.push_back({{targets.ids[i], origin}, destination});
    if (of_kind.size() == kMovesInBatch) carry_out(entity.kind());
  }
  for (const Archetype& kind : impl.config.archetypes) carry_out(kind);
  return std::move(targets.skipped);
}

}  // namespace tickwell
