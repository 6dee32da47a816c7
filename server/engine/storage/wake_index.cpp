#include "engine/storage/wake_index.h"

#include <bit>

#include "engine/base/prefetch.h"
#include "engine/simd/kernels.h"

namespace tickwell {

// Level by level, so that the cache misses of each overlap.
void WakeIndex::TakeDue(Micros now, std::vector<std::uint16_t>& lines,
                        std::vector<std::uint16_t>& spare) {
  earliest_ = kInfinity;
  lines.clear();
  for (std::size_t node = 0; node < levels_.back().size(); ++node)
    TakeDueOfNode(kLevels - 1, node, static_cast<double>(now), lines);
  for (std::size_t level = kLevels - 1; level-- > 0;) {
    lines.swap(spare);
    lines.clear();
    for (const std::size_t node : spare) Prefetch(levels_[level][node].bounds[0]);
    for (const std::size_t node : spare)
      TakeDueOfNode(level, node, static_cast<double>(now), lines);
  }
}

void WakeIndex::Grow(std::size_t line) {
  Node empty{};
  empty.bounds.fill(kInfinity);
  std::size_t last_node = line;
  for (std::vector<Node>& level : levels_) {
    last_node /= kFanOut;
    level.resize(last_node + 1, empty);
  }
}

// The bounds above the node have been forgotten.
void WakeIndex::TakeDueOfNode(std::size_t level, std::size_t node, double now,
                              std::vector<std::uint16_t>& due) {
  auto& bounds = levels_[level][node].bounds;
  const simd::DueInLine found = simd::FindDue(bounds.data(), kFanOut, now);
  for (unsigned bits = found.bits; bits != 0; bits &= bits - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(bits));
    bounds[i] = kInfinity;
    due.push_back(static_cast<std::uint16_t>(node * kFanOut + i));
  }
  Lower(level + 1, node, found.least_of_rest);
}

}  // namespace tickwell
