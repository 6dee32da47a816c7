#pragma once

#include "engine/problems.h"
#include "engine/status.h"
#include "engine/world.h"
#include "engine/world_config.h"

namespace tickwell {

// Makes a world with its starting entities and viewers, unless the config has errors or `problems`
// has some already. Either way `problems` gains all that is wrong, warnings included.
Result<World> CreateWorld(const WorldConfig& config, Problems& problems, WorldOptions options = {});

}  // namespace tickwell
