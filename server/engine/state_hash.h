#pragma once

#include <cstdint>

#include "engine/world.h"

namespace tickwell {

// 64 bits over the world's logical state: its clock, viewers and next id, and each entity's values,
// runs, pending time, position, tier, pin, effects and key. How the world is stored or run has no
// part in it. It reads every entity.
std::uint64_t StateHash(const World& world);

}  // namespace tickwell
