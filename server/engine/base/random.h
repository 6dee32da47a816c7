// SplitMix64, which can jump to any of its outputs. The standard library's distributions would not
// do, since they differ between implementations. Worlds depend on these exact numbers, so they must
// never change.
#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/commands.h"

namespace tickwell {

// An endless column of numbers drawn evenly from a range.
class RandomColumn {
 public:
  // Columns of one seed are independent of each other.
  RandomColumn(std::uint64_t seed, std::uint64_t column, Range range)
      : seed_(Draw(seed, column)), range_(range) {}

  double operator[](std::uint64_t row) const {
    const double fraction =
        static_cast<double>(static_cast<std::int64_t>(Draw(seed_, row) >> 11)) * 0x1p-53;
    return std::min(range_.min + (range_.max - range_.min) * fraction, range_.max);
  }

 private:
  static std::uint64_t Draw(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t seed_;
  Range range_;
};

}  // namespace tickwell
