#pragma once

#include "engine/units.h"

namespace tickwell {

// A change to the rate of one rule, held by a threshold that is true or an effect that is active.
struct Modifier {
  Slot target = 0;
  double rate_scale = 1;
  double rate_bonus = 0;
  bool suspend = false;
};

}  // namespace tickwell
