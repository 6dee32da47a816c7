#pragma once

#include <cstdint>

#include "engine/rules/compiled_config.h"

namespace tickwell {

// Of what a config means, and not of how it was written. A feature that is added to configs must
// leave the hash of one that does not use it as it is.
std::uint64_t HashOfConfig(const CompiledConfig& config);

// Tuning is the rates of rules and modifiers, the amounts of pulses, the distances, limits and
// intervals of tiers, and the tick rate. It has no bearing on how rows are laid out, and changing
// it can lose nothing.
bool DifferOnlyInTuning(const CompiledConfig& a, const CompiledConfig& b);

}  // namespace tickwell
