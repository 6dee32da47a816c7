#pragma once

#include "engine/rules/compiled_config.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Switches a world to a config that differs only in its tuning. The result is that of a migration,
// but the entities stay where they are, and only runs whose rate changes are touched.
void Retune(WorldImpl& world, CompiledConfig config);

}  // namespace tickwell
