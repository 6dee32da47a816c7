#pragma once

#include "engine/config/world_config.h"
#include "engine/problems.h"
#include "tickwell/v1/config.pb.h"

namespace tickwell::wire {

// Reports only what the engine's config cannot express: an enum number that has no meaning, and
// the size of the message.
WorldConfig ToConfig(const v1::WorldConfig& config, Problems& problems);

}  // namespace tickwell::wire
