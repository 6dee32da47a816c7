#pragma once

#include <span>

#include "engine/base/row.h"
#include "engine/entity/instance.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"

namespace tickwell {

// Clamps the stat's base, and sets its value from that and the instances in front. The order of the
// operations is part of the result.
inline void WorkOutStat(const Stat& stat, const Archetype& kind,
                        std::span<const Instance> instances, Row row) {
  double bonus = 0;
  double percent = 0;
  for (const Instance& instance : instances) {
    for (const ValueModifier& modifier : kind.effects[instance.effect].value_modifiers) {
      if (modifier.target != stat.slot || !instance.is_in_front) continue;
      bonus += modifier.bonus * instance.strength;
      percent += modifier.percent * instance.strength;
    }
  }
  row[stat.base_column] = stat.bounds.Clamp(row[stat.base_column]);
  const double total = row[stat.base_column] + bonus;
  row.attribute(stat.slot) = stat.bounds.Clamp(total + total * percent / 100);
}

}  // namespace tickwell
