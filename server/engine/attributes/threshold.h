#pragma once

#include <string>

#include "engine/attributes/comparison.h"
#include "engine/units.h"

namespace tickwell {

// A named test of one attribute. Its truth is never stored: it is checked after every update and
// write, so it always follows from the attribute's value.
struct Threshold {
  std::string name;
  Slot attribute = 0;
  Comparison test;
};

}  // namespace tickwell
