#include "engine/regeneration/run.h"

#include <algorithm>
#include <cstdint>

#include "engine/limits.h"

namespace tickwell {

// Searches in whole steps of the rule's interval. Inverting the formula gives a guess that is right
// to within rounding, and the answer is where the rounded formula itself flips.
Micros Run::NextFlip(const Comparison& test, Micros time) const {
  if (anchor_ == kNever) return kNever;
  const Micros step = std::max<Micros>(interval_, 1);
  std::int64_t before = (time - anchor_) / step;
  std::int64_t after = (kMaxTime - anchor_) / step;
  const bool holds_now = test.HoldsFor(ValueAfter(before * step));
  const auto has_flipped = [&](std::int64_t steps) {
    return test.HoldsFor(ValueAfter(steps * step)) != holds_now;
  };
  if (!has_flipped(after)) return kNever;

  const auto narrow = [&](std::int64_t steps) { (has_flipped(steps) ? after : before) = steps; };
  const double estimate = (test.limit - start_) / rate_ * 1e6 / static_cast<double>(step);
  const auto guess = static_cast<std::int64_t>(
      std::clamp(estimate, static_cast<double>(before), static_cast<double>(after)));
  for (const std::int64_t near : {guess, guess + 1, guess - 1, guess + 2}) {
    if (near > before && near < after) narrow(near);
  }
  while (after - before > 1) narrow(before + (after - before) / 2);
  return anchor_ + after * step;
}

}  // namespace tickwell
