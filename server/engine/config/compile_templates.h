#pragma once

#include <vector>

#include "engine/config/compiled_config.h"
#include "engine/config/world_config.h"
#include "engine/entity_template.h"
#include "engine/problems.h"

namespace tickwell {

// One template for each entity config, in order. `compiled` has its attributes and effects already.
std::vector<EntityTemplate> CompileTemplates(const WorldConfig& config,
                                             const CompiledConfig& compiled, Problems& problems);

}  // namespace tickwell
