#pragma once

#include <cstddef>

#include "engine/base/row.h"
#include "engine/entity/run.h"
#include "engine/rules/archetype.h"
#include "engine/units.h"

namespace tickwell {

// Reads an entity as of its last update, working out the values that are stored as runs.
struct EntityView {
  const Archetype& kind;
  ConstRow row;
  Micros updated_at;

  double Value(Slot slot) const {
    const Rule* rule = kind.RunFor(slot);
    return rule != nullptr ? Run(*rule, row).ValueAt(updated_at) : row.attribute(slot);
  }

  Micros Anchor(const Rule& rule) const {
    return rule.anchor_column ? row.time(*rule.anchor_column) : updated_at;
  }

  // The run that a chained rule would begin if its rate attribute read `sample`.
  Run ChainedRun(const Rule& rule, double sample) const {
    double rate = BaseRate(rule, sample);
    if (const auto scale = rule.scale_column) rate = rate * row[*scale] + row[*scale + 1];
    return {rule.bounds.For(row), rule.interval, row.attribute(rule.target), rate, Anchor(rule)};
  }

  Run PresentRun(const Rule& rule) const {
    return rule.chained ? ChainedRun(rule, Value(*rule.rate_attribute)) : Run(rule, row);
  }

  double Rate(const Rule& rule) const { return PresentRun(rule).rate(); }
  Micros Remainder(const Rule& rule) const { return PresentRun(rule).RemainderAt(updated_at); }

  ThresholdSet Truths() const {
    ThresholdSet truths;
    for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
      truths[i] = kind.thresholds[i].test.HoldsFor(Value(kind.thresholds[i].attribute));
    }
    return truths;
  }

  // When the threshold will flip if no run ends before. kNever if its attribute is not a run.
  Micros NextFlip(const Threshold& threshold) const {
    const Rule* rule = kind.RunFor(threshold.attribute);
    return rule != nullptr ? Run(*rule, row).NextFlip(threshold.test, updated_at) : kNever;
  }
};

}  // namespace tickwell
