#pragma once

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// An id may be named twice.
Result<Skipped> Despawn(World& world, const DespawnCommand& command);

}  // namespace tickwell
