#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/base/row.h"
#include "engine/rules/archetype.h"
#include "engine/rules/rule.h"
#include "engine/rules/semantics.h"
#include "engine/types.h"

namespace tickwell {

// A run is a stretch of time over which a rule has one rate. It is stored as two cells: the
// target's cell holds the value at its start, and the anchor is the time from which it counts. So
//
//   time - anchor == applied + remainder
//
// at the time of any update, and an update that stays within the run changes neither cell. A rule
// that is suspended or resting has the anchor kNever, so no time counts.

// A rate that is not finite does nothing, as a rate of 0 does.
inline double Usable(double rate) { return std::isfinite(rate) ? rate : 0; }

// The rate before modifiers, when the rule's rate attribute reads `sample`.
inline double BaseRate(const Rule& rule, double sample) {
  return rule.constant_rate + sample * rule.rate_attribute_scale;
}

// The same, of a rule that is not chained.
inline double BaseRate(const Rule& rule, ConstRow row) {
  return BaseRate(rule, rule.rate_attribute ? row.attribute(*rule.rate_attribute) : 0);
}

class Run {
 public:
  // One that starts from the target's cell. Its rate is per the rule's unit.
  Run(const Rule& rule, ConstRow row, double rate, Micros anchor)
      : bounds_(rule.bounds.For(row)),
        interval_(rule.interval),
        per_(rule.per),
        tidy_below_(rule.tidy_below),
        start_(row.attribute(rule.target)),
        rate_(Usable(rate)),
        anchor_(anchor) {}

  // The stored run of a rule that is not chained.
  Run(const Rule& rule, ConstRow row)
      : Run(rule, row, rule.rate_column ? row[*rule.rate_column] : BaseRate(rule, row),
            row.time(*rule.anchor_column)) {}

  // Of a distance, which has no bounds. Its rate is per second.
  Run(double start, double rate, Micros anchor)
      : bounds_{0, kInfinity},
        interval_(0),
        per_(kSecond),
        tidy_below_(Semantics().tidy_below),
        start_(start),
        rate_(rate),
        anchor_(anchor) {}

  double rate() const { return anchor_ == kNever ? 0 : rate_; }

  // What an update at `time` would leave.
  Micros RemainderAt(Micros time) const { return interval_ > 0 ? ElapsedAt(time) % interval_ : 0; }
  Micros AppliedAt(Micros time) const { return ElapsedAt(time) - RemainderAt(time); }
  double ValueAt(Micros time) const { return ValueAfter(AppliedAt(time)); }

  // The first time after `time` at which `test` comes out otherwise, or kNever. A run moves one way
  // only, so there is at most one such time.
  Micros NextFlip(const Comparison& test, Micros time) const;

 private:
  Micros ElapsedAt(Micros time) const { return std::max<Micros>(time - anchor_, 0); }

  double ValueAfter(Micros applied) const {
    return bounds_.Clamp(Sum(start_, rate_ * (static_cast<double>(applied) / per_), tidy_below_));
  }

  Bounds bounds_;
  Micros interval_;
  double per_;
  double tidy_below_;
  double start_;
  double rate_;
  Micros anchor_;
};

// Reads an entity as of its last update, working out the values that are stored as runs.
struct EntityView {
  const Archetype& archetype;
  ConstRow row;
  Micros updated_at;

  double Value(Slot slot) const {
    const Rule* rule = archetype.RunFor(slot);
    return rule != nullptr ? Run(*rule, row).ValueAt(updated_at) : row.attribute(slot);
  }

  Micros Anchor(const Rule& rule) const {
    return rule.anchor_column ? row.time(*rule.anchor_column) : updated_at;
  }

  // The run that a chained rule would begin if its rate attribute read `sample`.
  Run ChainedRun(const Rule& rule, double sample) const {
    double rate = BaseRate(rule, sample);
    if (const auto scale = rule.scale_column) rate = rate * row[*scale] + row[*scale + 1];
    return {rule, row, rate, Anchor(rule)};
  }

  Run PresentRun(const Rule& rule) const {
    return rule.chained ? ChainedRun(rule, Value(*rule.rate_attribute)) : Run(rule, row);
  }

  double RatePerSecond(const Rule& rule) const {
    return PresentRun(rule).rate() / rule.SecondsPerUnit();
  }
  Micros Remainder(const Rule& rule) const { return PresentRun(rule).RemainderAt(updated_at); }

  // These two take a threshold or an attribute test.
  template <typename Test>
  bool Holds(const Test& tested) const {
    return ComparisonOf(tested, row, archetype.semantics).HoldsFor(Value(tested.attribute));
  }

  // When it will flip if no run ends before. kNever if its attribute is not a run.
  template <typename Test>
  Micros NextFlip(const Test& tested) const {
    const Rule* rule = archetype.RunFor(tested.attribute);
    if (rule == nullptr) return kNever;
    return Run(*rule, row).NextFlip(ComparisonOf(tested, row, archetype.semantics), updated_at);
  }

  ThresholdSet Truths() const {
    ThresholdSet truths;
    for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
      truths[i] = Holds(archetype.thresholds[i]);
    }
    return truths;
  }
};

}  // namespace tickwell
