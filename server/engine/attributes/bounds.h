#pragma once

#include "engine/limits.h"
#include "engine/units.h"

namespace tickwell {

// The values that an attribute can take. An unclamped attribute still saturates.
struct Bounds {
  double min = -kMaxMagnitude;
  double max = kMaxMagnitude;

  constexpr bool Contain(double value) const { return value >= min && value <= max; }

  constexpr double Clamp(double value) const {
    const double at_least_min = value < min ? min : value;
    return WithoutNegativeZero(at_least_min > max ? max : at_least_min);
  }
};

}  // namespace tickwell
