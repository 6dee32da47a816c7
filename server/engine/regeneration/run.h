// A run is a stretch of time over which a rule has one rate. It is stored as two cells: the
// target's cell holds the value at its start, and the anchor is the time from which it counts. So
//
//   time - anchor == applied + remainder
//
// at the time of any update, and an update that stays within the run changes neither cell.
#pragma once

#include <cmath>
#include <optional>

#include "engine/attributes/comparison.h"
#include "engine/regeneration/rule.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// The rate that a rule has when its rate attribute reads `sample`. One that is not finite does
// nothing, as a rate of 0 does.
inline double RateOf(const Rule& rule, double sample) {
  const double rate = rule.constant_rate + sample * rule.rate_attribute_scale;
  return std::isfinite(rate) ? rate : 0;
}

class Run {
 public:
  Run(const Rule& rule, double start, double rate, Micros anchor)
      : rule_(rule), start_(start), rate_(rate), anchor_(anchor) {}

  // The stored run of a rule that is not chained.
  Run(const Rule& rule, ConstRow row)
      : Run(rule, row.attribute(rule.target),
            RateOf(rule, rule.rate_attribute ? row.attribute(*rule.rate_attribute) : 0),
            row.time(*rule.anchor_column)) {}

  double rate() const { return rate_; }

  // What an update at `time` would leave.
  Micros RemainderAt(Micros time) const {
    return rule_.interval > 0 ? (time - anchor_) % rule_.interval : 0;
  }
  double ValueAt(Micros time) const { return ValueAfter(time - anchor_ - RemainderAt(time)); }

  // The first time after `time` at which `test` comes out otherwise, if the world lasts that long.
  // A run moves one way only, so there is at most one such time.
  std::optional<Micros> NextFlip(const Comparison& test, Micros time) const;

 private:
  double ValueAfter(Micros applied) const {
    return rule_.bounds.Clamp(start_ + rate_ * (static_cast<double>(applied) / 1e6));
  }

  const Rule& rule_;
  double start_;
  double rate_;
  Micros anchor_;
};

}  // namespace tickwell
