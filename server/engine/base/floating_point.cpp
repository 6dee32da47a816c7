#include "engine/base/floating_point.h"

#include <bit>
#include <cfloat>
#include <cstdint>
#include <limits>

#if defined(__FAST_MATH__) || FLT_EVAL_METHOD != 0
#error "The engine needs IEEE doubles: build it without -ffast-math or x87 arithmetic."
#endif

namespace tickwell {
namespace {

// These try the arithmetic itself, since no portable call reports on the unit that does it.

bool RoundsToNearest() {
  constexpr double kUlp = std::numeric_limits<double>::epsilon();
  const volatile double one = 1;
  return one + kUlp / 4 == 1 && one + kUlp * 3 / 4 == 1 + kUlp;
}

bool KeepsTinyNumbers() {
  const volatile double tiniest = std::numeric_limits<double>::denorm_min();
  return std::bit_cast<std::uint64_t>(tiniest + tiniest) != 0;
}

}  // namespace

Status CheckFloatingPoint() {
  if (!RoundsToNearest()) {
    return {StatusCode::kFailedPrecondition,
            "this thread does not round to nearest, which would change results; call "
            "fesetround(FE_TONEAREST) first"};
  }
  if (!KeepsTinyNumbers()) {
    return {StatusCode::kFailedPrecondition,
            "this thread has flush-to-zero on, which would change results; call "
            "fesetenv(FE_DFL_ENV) first, and link nothing that was built with -ffast-math"};
  }
  return {};
}

StandardFloatingPoint::StandardFloatingPoint() {
  if (RoundsToNearest() && KeepsTinyNumbers()) return;
  std::fegetenv(&replaced_.emplace());
  std::fesetenv(FE_DFL_ENV);
}

StandardFloatingPoint::~StandardFloatingPoint() {
  if (replaced_) std::fesetenv(&*replaced_);
}

}  // namespace tickwell
