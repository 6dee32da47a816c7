#pragma once

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// Returns the first new id; the rest follow it. Spawning flips no threshold.
Result<EntityId> Spawn(World& world, const SpawnCommand& command);

}  // namespace tickwell
