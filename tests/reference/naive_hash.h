#pragma once

#include <cstdint>

#include "reference/naive_world.h"

namespace tickwell::reference {

// The state hash, written from docs/formats.md. It shares no code with the engine.
std::uint64_t NaiveHash(const NaiveWorld& world);

}  // namespace tickwell::reference
