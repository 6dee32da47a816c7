#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "engine/types.h"

namespace tickwell {

// Divides space into cubes whose side is a power of two. So every border is exact, and a cell lies
// wholly in one cell of any coarser lattice.
class Lattice {
 public:
  // Cells count from minus this up to just below it, and the outermost reach out for ever.
  static constexpr std::int64_t kHalfWidth = std::int64_t{1} << 49;

  // The side is rounded down.
  explicit Lattice(double side)
      : side_(std::ldexp(1, std::ilogb(side))), cells_per_unit_(1 / side_) {}

  double side() const { return side_; }

  // A border belongs to the cell that is further from 0, which is quicker to find than the floor.
  std::int64_t CellOf(double coordinate) const {
    const auto cell = static_cast<std::int64_t>(
        std::min(std::abs(coordinate) * cells_per_unit_, static_cast<double>(kHalfWidth - 1)));
    return coordinate < 0 ? ~cell : cell;
  }

 private:
  double side_;
  double cells_per_unit_;
};

}  // namespace tickwell
