// What a format version changed about results. Stored changes replay by the version that they were
// made under, so each difference is a parameter of the one implementation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/types.h"

namespace tickwell {

struct Semantics {
  static constexpr Semantics OfVersion(std::uint32_t version) {
    if (version >= 3) return {};
    return {.version = version,
            .tidy_below = 0,
            .min_percent = -kInfinity,
            .any_flip_rests = version < 2,
            .moved_limit_ends_rest = false,
            .time_for_a_cut = kNever,
            .max_pulses = 1'000'000,
            .samples_offline_time = false,
            .reports_applications = false,
            .exports_dice = false};
  }

  std::uint32_t version = kFormatVersion;
  double tidy_below = 1e9;    // See Tidy.
  double min_percent = -100;  // Of all the percentages on one stat.
  // Whether a threshold without modifiers can bring on a rest too.
  bool any_flip_rests = false;
  bool moved_limit_ends_rest = true;
  // Past its first kFreeCuts, an update gets one more cut for each span of this length.
  Micros time_for_a_cut = 1'000;
  std::size_t max_pulses = SIZE_MAX;  // In one update. Further ones are left out.
  // Whether chained rules live through an import's `elapsed` in many parts.
  bool samples_offline_time = true;
  // Whether applying an effect raises an event, which moves the cursors of watches on.
  bool reports_applications = true;
  bool exports_dice = true;
};

// The SIMD twin of Tidy shares these.
inline constexpr double kDecimalScale = 1e6;
inline constexpr double kTidyTolerance = 0x1p-49;
// A result that is further than this from a decimal, in millionths, is surely not near it. Finding
// that out takes no division.
inline constexpr double kCoarseTolerance = 4 * kTidyTolerance * kDecimalScale;
// Adding this and taking it away again rounds to a whole number, with ties to even, and never gives
// -0. It holds below 2^51.
inline constexpr double kRoundingShift = 0x1.8p52;

// Makes decimals add up as on paper: snaps `result` to six decimal places if it is off only by
// rounding error, unless that would undo the change from `before`. A result whose magnitude is at
// least `below` stays as it is.
inline double Tidy(double before, double result, double below) {
  const double scaled = result * kDecimalScale;
  const double whole = (scaled + kRoundingShift) - kRoundingShift;
  if (std::abs(whole - scaled) > (std::abs(before) + std::abs(result)) * kCoarseTolerance)
    return result;
  const double decimal = whole / kDecimalScale;
  const double tolerance = kTidyTolerance * std::max(std::abs(before), std::abs(decimal));
  const bool is_near = std::abs(result) < below && std::abs(decimal - result) <= tolerance;
  return is_near && (decimal - before) * (result - before) > 0 ? decimal : result;
}

inline double Sum(double a, double b, double tidy_below) { return Tidy(a, a + b, tidy_below); }

}  // namespace tickwell
