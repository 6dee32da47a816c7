#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/commands.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// What a look at the ids of a move has found.
struct Movers {
  std::span<const EntityId> ids;
  bool has_missing = false;
  bool ascend = true;  // If so, all exist and none comes twice.
};

Movers CheckMovers(const WorldImpl& world, std::span<const EntityId> ids);

// Moves those of the entities that exist, on all threads. None may have a route. `origins`, if
// given, gets where each entity was.
void MoveEntities(WorldImpl& world, const Movers& movers, const PositionColumns& positions,
                  std::vector<Position>* origins = nullptr);

}  // namespace tickwell
