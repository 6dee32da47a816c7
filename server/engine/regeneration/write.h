#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

#include "engine/attributes/attribute_catalog.h"
#include "engine/effects/effect.h"
#include "engine/event.h"
#include "engine/limits.h"
#include "engine/regeneration/subject.h"
#include "engine/request_checks.h"
#include "engine/units.h"

namespace tickwell {

struct EffectToApply {
  const Effect* effect = nullptr;
  double strength = 1;
  std::optional<Micros> duration;
};

// What a command writes to each of its entities, with its names resolved.
struct Writes {
  std::vector<SlotColumn> set;
  std::vector<SlotColumn> add;
  std::vector<const Effect*> remove_effects;
  std::vector<EffectToApply> apply_effects;

  // The attributes that count as written: those above, then those that they bound.
  std::vector<Slot> slots_to_clamp;
  std::bitset<kMaxAttributes> slots;

  bool ChangesEffects() const { return !remove_effects.empty() || !apply_effects.empty(); }
};

// Writes row `index` of the columns, as of the subject's last update. `now` is the time of the
// events. To take an effect, the subject needs a list of them. Returns whether its next wake may
// have moved.
bool Write(Subject& subject, const Writes& writes, std::size_t index,
           const AttributeCatalog& attributes, Micros now, std::vector<Event>& events);

}  // namespace tickwell
