#pragma once

#include "engine/problems.h"
#include "engine/rules/lod_settings.h"
#include "engine/world_config.h"

namespace tickwell {

LodSettings CompileLod(const SimulationLodTrait& trait, const FieldPath& path, Problems& problems);

}  // namespace tickwell
