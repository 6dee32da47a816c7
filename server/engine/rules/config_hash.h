#pragma once

#include <cstdint>

#include "engine/rules/compiled_config.h"

namespace tickwell {

// Of what a config means, and not of how it was written. A feature that is added to configs must
// leave the hash of one that does not use it as it is.
std::uint64_t HashOfConfig(const CompiledConfig& config);

}  // namespace tickwell
