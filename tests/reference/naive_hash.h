#pragma once

#include <cstdint>

#include "engine/world.h"

namespace tickwell::reference {

// The state hash as docs/formats.md defines it, worked out from every entity.
std::uint64_t NaiveHash(const World& world);

}  // namespace tickwell::reference
