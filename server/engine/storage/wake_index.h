#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/units.h"

namespace tickwell {

// Finds the rows of a chunk whose wake time has come without reading the others. It keeps a lower
// bound on the wake times of the whole chunk, and of each block of rows. A bound that is too low
// costs one needless look, which corrects it, so postponing or removing a row needs no upkeep.
class WakeIndex {
 public:
  bool AnyDue(Micros now) const { return earliest_ <= static_cast<double>(now); }

  // To be called whenever a row gets a wake time.
  void Note(std::size_t row, double wake);

  // Appends the rows of `wakes` that are due, and forgets them: Note must give each its next time.
  void TakeDue(std::span<const double> wakes, Micros now, std::vector<std::uint16_t>& rows);

 private:
  static constexpr std::size_t kBlockRows = 32;

  double earliest_ = kInfinity;
  std::vector<double> earliest_in_block_;  // Padded for the kernels.
};

}  // namespace tickwell
