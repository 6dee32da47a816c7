// The parts of a world's config that events and descriptions of entities point to. They belong to
// the world.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/comparison.h"
#include "engine/units.h"

namespace tickwell {

// A change to the rate of one rule, held by a threshold that is true or an instance that is awake.
struct Modifier {
  Slot target = 0;
  double rate_scale = 1;
  double rate_bonus = 0;
  bool suspend = false;
};

// A named test of one attribute. Its truth is never stored: it is checked after every update and
// write, so it always follows from the attribute's value.
struct Threshold {
  std::string name;
  Slot attribute = 0;
  Comparison test;
  std::vector<Modifier> modifiers;  // Held while the test holds.
  bool despawn = false;
  std::optional<Slot> of;  // An attribute whose value multiplies the test's limit.

  // Whether a flip changes what happens next, and so cuts an update.
  bool Acts() const { return despawn || !modifiers.empty(); }
};

struct Effect {
  std::string name;
  std::optional<Micros> duration;      // Without one, it lasts until it is removed.
  std::optional<double> max_strength;  // With one, its strengths add up.
  std::vector<Modifier> modifiers;     // Those that change a rate.
  std::optional<Micros> every;         // With one, it pulses.
};

enum class Regeneration : std::uint8_t { kAbsent, kInactive, kActive };

// An entity config, with what it inherits.
struct EntityTemplate {
  std::size_t index = 0;  // Its place in the config.
  std::string name;
  bool has_attributes = false;
  std::vector<double> initial;  // By slot. Empty without the attributes trait.
  Regeneration regeneration = Regeneration::kAbsent;
  std::vector<Threshold> thresholds;
};

}  // namespace tickwell
