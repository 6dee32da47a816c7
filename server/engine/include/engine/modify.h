#pragma once

#include <vector>

#include "engine/commands.h"
#include "engine/event.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

struct ModifyResult {
  std::vector<Event> events;  // Of thresholds, in the order of the entities.
  // Also lists an entity that a threshold despawned before its write.
  Skipped skipped;
  // If the command asks for values: each entity that was written, and what its write left.
  std::vector<EntityId> ids;
  std::vector<ValueColumn> values;
};

// Treats the entities in the order given.
Result<ModifyResult> Modify(World& world, const ModifyCommand& command);

}  // namespace tickwell
