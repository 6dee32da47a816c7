#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/entity/active_effects.h"
#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/limits.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/units.h"

namespace tickwell {

// Reads a column that holds one value for all rows, or one per row.
inline double ValueInRow(std::span<const double> column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

struct SlotColumn {
  Slot slot = 0;
  std::span<const double> values;
};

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

// Writes row `index` of the columns, as of the entity's last update. `now` is the time of the
// events. To take an effect, the entity needs a list of them. Returns whether its next wake may
// have moved.
bool Write(MutableEntity& entity, const Writes& writes, std::size_t index,
           const AttributeCatalog& attributes, Micros now, std::vector<Event>& events);

}  // namespace tickwell
