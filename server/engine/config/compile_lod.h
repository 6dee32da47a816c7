#pragma once

#include "engine/config/world_config.h"
#include "engine/lod/lod_settings.h"
#include "engine/problems.h"

namespace tickwell {

LodSettings CompileLod(const SimulationLodTrait& trait, const FieldPath& path, Problems& problems);

}  // namespace tickwell
