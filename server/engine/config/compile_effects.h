#pragma once

#include <vector>

#include "engine/entity_template.h"
#include "engine/problems.h"
#include "engine/rules/compiled_config.h"
#include "engine/world_config.h"

namespace tickwell {

// The modifiers of one threshold or effect. `compiled` has its attributes already.
std::vector<Modifier> CompileModifiers(const std::vector<ModifierConfig>& configs,
                                       const CompiledConfig& compiled, const FieldPath& path,
                                       Problems& problems);

std::vector<Effect> CompileEffects(const std::vector<EffectConfig>& configs,
                                   const CompiledConfig& compiled, Problems& problems);

}  // namespace tickwell
