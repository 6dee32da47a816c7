#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tickwell {

enum class Relation : std::uint8_t { kBelow, kAtMost, kAtLeast, kAbove };

// The config key that selects the relation.
constexpr const char* NameOf(Relation relation) {
  constexpr std::array kNames = {"below", "at_most", "at_least", "above"};
  return kNames[static_cast<std::size_t>(relation)];
}

// A test of one value against a fixed limit.
struct Comparison {
  Relation relation = Relation::kBelow;
  double limit = 0;

  // Whether it holds for values above its limit, and not for those below.
  constexpr bool HoldsAbove() const { return relation >= Relation::kAtLeast; }

  constexpr bool HoldsFor(double value) const {
    switch (relation) {
      case Relation::kBelow:
        return value < limit;
      case Relation::kAtMost:
        return value <= limit;
      case Relation::kAtLeast:
        return value >= limit;
      case Relation::kAbove:
        return value > limit;
    }
    return false;
  }
};

}  // namespace tickwell
