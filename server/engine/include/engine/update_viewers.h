#pragma once

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// Tiers follow on the next frame.
Status UpdateViewers(World& world, const UpdateViewersCommand& command);

}  // namespace tickwell
