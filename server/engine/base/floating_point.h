// A game or a library in the same process may switch its threads to flush-to-zero or to another
// rounding mode, and either would change results in silence.
#pragma once

#include <cfenv>
#include <optional>

#include "engine/status.h"

namespace tickwell {

// Refuses a thread that does not round to nearest, or that flushes tiny numbers to zero.
Status CheckFloatingPoint();

// Gives a borrowed thread the standard mode for as long as it lives. A frame that is under way
// can't be refused any more.
class StandardFloatingPoint {
 public:
  StandardFloatingPoint();
  ~StandardFloatingPoint();

  StandardFloatingPoint(const StandardFloatingPoint&) = delete;
  StandardFloatingPoint& operator=(const StandardFloatingPoint&) = delete;

 private:
  std::optional<std::fenv_t> replaced_;
};

}  // namespace tickwell
