// The three kinds of write: a command's, a pulse's, and the one that removes ended instances at the
// instant of a pulse. Each is made as of the entity's last update.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/base/row.h"
#include "engine/entity/instance.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/stacking.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/effect.h"
#include "engine/types.h"

namespace tickwell {

// Clamps the stat's base, and sets its value from that and the instances in front. The order of the
// operations is part of the result.
inline void WorkOutStat(const Stat& stat, const Archetype& archetype,
                        std::span<const Instance> instances, Row row) {
  double bonus = 0;
  double percent = 0;
  for (const Instance& instance : instances) {
    for (const ValueModifier& modifier : archetype.effects[instance.effect].value_modifiers) {
      if (modifier.target != stat.slot || !instance.is_in_front) continue;
      bonus += modifier.bonus * instance.strength;
      percent += modifier.percent * instance.strength;
    }
  }
  row[stat.base_column] = stat.bounds.Clamp(row[stat.base_column]);
  const Semantics& semantics = archetype.semantics;
  const double total = Sum(row[stat.base_column], bonus, semantics.tidy_below);
  const double change = total * std::max(percent, semantics.min_percent) / 100;
  row.attribute(stat.slot) = stat.bounds.Clamp(Sum(total, change, semantics.tidy_below));
}

// Reads a column that holds one value for all rows, or one per row.
inline double ValueInRow(std::span<const double> column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

struct SlotColumn {
  Slot slot = 0;
  Column column = 0;  // Where the values go: the attribute's own, or a stat's base.
  std::span<const double> values;
};

// What a command writes to each of its entities, with its names resolved.
struct Writes {
  std::vector<SlotColumn> set;
  std::vector<SlotColumn> add;
  WrittenSlots written;  // By `set` and `add`.

  std::vector<EffectIndex> remove_effects;
  std::span<const std::string> remove_sources;
  std::vector<EffectToApply> apply_effects;
  Name source;

  bool ChangesEffects() const {
    return !remove_effects.empty() || !remove_sources.empty() || !apply_effects.empty();
  }
};

// Gives a walker the pace that its speed and its cells now make. Returns whether that is another.
bool FollowSpeed(const MutableEntity& entity);

// Writes row `index` of the columns. `now` is the time of the events. To take an effect, the entity
// needs a list of instances. Returns whether its next wake may have moved.
bool Write(MutableEntity& entity, const Writes& writes, std::size_t index, Micros now,
           std::vector<Event>& events);

void WritePulse(MutableEntity& entity, const Instance& instance, std::vector<Event>& events);

void WriteEnds(MutableEntity& entity, std::vector<Event>& events);

// A threshold check alone, for an entity whose truths were `before` under other semantics.
void CheckAgain(MutableEntity& entity, ThresholdSet before, std::vector<Event>& events);

}  // namespace tickwell
