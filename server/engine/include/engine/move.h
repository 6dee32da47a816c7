#pragma once

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// Tiers follow on the next frame.
Result<Skipped> Move(World& world, const MoveCommand& command);

}  // namespace tickwell
