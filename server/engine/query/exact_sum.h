#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tickwell {

// A sum of doubles that does not depend on their order, so that a mean is the same however the
// entities are stored. Each value is added, without rounding, to an integer for its range of
// exponents. It has room for 2^40 values up to 1e40 in size.
class ExactSum {
 public:
  void Add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t exponent = (bits >> kFractionBits) & 0x7ff;
    const std::uint64_t fraction = bits & (kLeadingOne - 1);
    // A subnormal number has no leading one, and the scale of exponent 1.
    const auto mantissa =
        static_cast<std::int64_t>(exponent > 0 ? fraction | kLeadingOne : fraction * 2);
    bins_[exponent / kBinExponents] +=
        Int128{value < 0 ? -mantissa : mantissa} * (std::int64_t{1} << (exponent % kBinExponents));
  }

  void Add(const ExactSum& other) {
    for (std::size_t i = 0; i < bins_.size(); ++i) bins_[i] += other.bins_[i];
  }

  // From the largest bin down, so that large values that cancel leave the small ones standing.
  double Total() const {
    double total = 0;
    for (std::size_t i = bins_.size(); i-- > 0;) {
      const int scale = static_cast<int>(i * kBinExponents) - kExponentBias - kFractionBits;
      total += std::ldexp(static_cast<double>(bins_[i]), scale);
    }
    return total;
  }

 private:
  using Int128 = __int128_t;

  static constexpr int kFractionBits = 52;
  static constexpr int kExponentBias = 1023;
  static constexpr std::uint64_t kLeadingOne = std::uint64_t{1} << kFractionBits;
  static constexpr std::size_t kBinExponents = 32;

  std::array<Int128, 2048 / kBinExponents> bins_{};
};

}  // namespace tickwell
