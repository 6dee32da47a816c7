#pragma once

#include <string>
#include <vector>

#include "engine/attributes/comparison.h"
#include "engine/effects/modifier.h"
#include "engine/units.h"

namespace tickwell {

// A named test of one attribute. Its truth is never stored: it is checked after every update and
// write, so it always follows from the attribute's value.
struct Threshold {
  std::string name;
  Slot attribute = 0;
  Comparison test;
  std::vector<Modifier> modifiers;  // Held while the test holds.
  bool despawn = false;

  // Whether a flip changes what happens next, and so cuts an update.
  bool Acts() const { return despawn || !modifiers.empty(); }
};

}  // namespace tickwell
