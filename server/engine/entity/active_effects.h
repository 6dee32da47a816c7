#pragma once

#include <vector>

#include "engine/entity_template.h"
#include "engine/units.h"

namespace tickwell {

struct ActiveEffect {
  const Effect* effect = nullptr;  // Owned by the world.
  double strength = 1;
  Micros ends_at = kNever;
};

// Those of one entity, in config order.
using ActiveEffects = std::vector<ActiveEffect>;

// Starts the effect, or stacks it on itself if it is active.
void ApplyEffect(ActiveEffects& effects, ActiveEffect applied);

}  // namespace tickwell
