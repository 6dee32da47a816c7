#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/effects/modifier.h"
#include "engine/units.h"

namespace tickwell {

struct Effect {
  std::string name;
  std::optional<Micros> duration;      // Without one, it lasts until it is removed.
  std::optional<double> max_strength;  // With one, it stacks.
  std::vector<Modifier> modifiers;
};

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
