#pragma once

#include <cstdint>

#include "engine/world.h"

namespace tickwell {

// 64 bits over all that can affect the world's future, and nothing of how it is stored or run.
//
// The first call reads every entity. A later one costs what has changed since the one before, which
// includes every entity that a chained rule has updated. It changes nothing that can be seen.
std::uint64_t StateHash(World& world);

// The same without the config, to compare worlds whose rules differ.
std::uint64_t HashWithoutConfig(World& world);

}  // namespace tickwell
