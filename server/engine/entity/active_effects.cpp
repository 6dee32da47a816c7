#include "engine/entity/active_effects.h"

#include <algorithm>

namespace tickwell {

void ApplyEffect(ActiveEffects& effects, ActiveEffect applied) {
  // A world's effects share an array, so their addresses are in config order.
  auto active = std::ranges::lower_bound(effects, applied.effect, {}, &ActiveEffect::effect);
  if (active == effects.end() || active->effect != applied.effect) {
    active = effects.insert(active, {.effect = applied.effect, .strength = 0, .ends_at = 0});
  }
  const std::optional<double>& bound = applied.effect->max_strength;
  active->strength = bound ? std::min(active->strength + applied.strength, *bound)
                           : std::max(active->strength, applied.strength);
  active->ends_at = std::max(active->ends_at, applied.ends_at);
}

}  // namespace tickwell
