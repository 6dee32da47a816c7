#pragma once

#include <vector>

#include "engine/config/compiled_config.h"
#include "engine/config/world_config.h"
#include "engine/effects/effect.h"
#include "engine/effects/modifier.h"
#include "engine/problems.h"

namespace tickwell {

// The modifiers of one threshold or effect. `compiled` has its attributes already.
std::vector<Modifier> CompileModifiers(const std::vector<ModifierConfig>& configs,
                                       const CompiledConfig& compiled, const FieldPath& path,
                                       Problems& problems);

std::vector<Effect> CompileEffects(const std::vector<EffectConfig>& configs,
                                   const CompiledConfig& compiled, Problems& problems);

}  // namespace tickwell
