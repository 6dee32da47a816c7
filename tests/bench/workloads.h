#pragma once

#include <cstdint>

#include "bench/bare_loop.h"
#include "engine/world.h"

namespace tickwell::bench {

// Four unchained rules and one threshold at 30 Hz, with values spread evenly over 0..100. Health
// gains 2 + 0.25 x Power a second, Stamina 5, Hunger -1, and Mana 3 in intervals of 0.5 s. The
// threshold is Hunger below 20.
World MakeSteadyWorld(std::uint32_t entities);

// A peer with the same entities as the world has now.
BareLoop CopyToBareLoop(const World& world);

// Whether every value is the same in both, to within 1e-9.
bool Agree(const World& world, const BareLoop& peer);

}  // namespace tickwell::bench
