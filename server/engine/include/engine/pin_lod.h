#pragma once

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// Takes effect on the next frame. Every entity must have the LOD trait.
Result<Skipped> PinLod(World& world, const PinLodCommand& command);

}  // namespace tickwell
