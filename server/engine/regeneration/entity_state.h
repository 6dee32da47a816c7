#pragma once

#include <bitset>
#include <cstddef>
#include <vector>

#include "engine/entity_template.h"
#include "engine/event.h"
#include "engine/limits.h"
#include "engine/regeneration/run.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// Which of a template's thresholds hold, by their place in the config.
using Truths = std::bitset<kMaxThresholds>;

// Reads an entity as of its last update, working out the values that are stored as runs.
struct EntityState {
  const EntityTemplate& kind;
  ConstRow row;
  Micros updated_at;

  double Value(Slot slot) const {
    const Rule* rule = kind.RunFor(slot);
    return rule != nullptr ? Run(*rule, row).ValueAt(updated_at) : row.attribute(slot);
  }

  double Rate(const Rule& rule) const {
    return RateOf(rule, rule.rate_attribute ? Value(*rule.rate_attribute) : 0);
  }

  Micros Anchor(const Rule& rule) const {
    return rule.anchor_column ? row.time(*rule.anchor_column) : updated_at;
  }

  Micros Remainder(const Rule& rule) const {
    return rule.interval > 0 ? (updated_at - Anchor(rule)) % rule.interval : 0;
  }

  Truths ThresholdTruths() const {
    Truths truths;
    for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
      truths[i] = kind.thresholds[i].test.HoldsFor(Value(kind.thresholds[i].attribute));
    }
    return truths;
  }
};

// Appends an event for each threshold whose truth is no longer as `before`. The events' `tick` is
// left to the caller.
template <typename TimeOfFlip>
void ReportFlips(const EntityState& state, Truths before, const TimeOfFlip& time_of_flip,
                 std::vector<Event>& events) {
  for (std::size_t i = 0; i < state.kind.thresholds.size(); ++i) {
    const Threshold& threshold = state.kind.thresholds[i];
    const double value = state.Value(threshold.attribute);
    if (threshold.test.HoldsFor(value) == before[i]) continue;
    events.push_back({.id = state.row.id(),
                      .threshold = &threshold,
                      .entered = !before[i],
                      .value = value,
                      .time = time_of_flip(threshold)});
  }
}

}  // namespace tickwell
