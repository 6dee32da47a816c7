#include "engine/storage/deadline_index.h"

#include <bit>

#include "engine/base/prefetch.h"
#include "engine/simd/kernels.h"

namespace tickwell {

// Level by level, so that the cache misses of each overlap.
void DeadlineIndex::TakeDueLines(double now, std::size_t row_count, DueBuffers& due) {
  auto& [lines, nodes] = due;
  lines.clear();
  if (!AnyDue(now)) return;
  earliest_ = kInfinity;
  for (std::size_t node = 0; node < levels_.back().size(); ++node)
    TakeDueOfNode(kLevels - 1, node, now, lines);
  for (std::size_t level = kLevels - 1; level-- > 0;) {
    lines.swap(nodes);
    lines.clear();
    for (const std::size_t node : nodes) Prefetch(levels_[level][node].bounds[0]);
    for (const std::size_t node : nodes) TakeDueOfNode(level, node, now, lines);
  }
  // The rows of a line may have been removed.
  while (!lines.empty() && lines.back() * kFanOut >= row_count) lines.pop_back();
}

void DeadlineIndex::Grow(std::size_t line) {
  Node empty{};
  empty.bounds.fill(kInfinity);
  std::size_t last_node = line;
  for (std::vector<Node>& level : levels_) {
    last_node /= kFanOut;
    level.resize(last_node + 1, empty);
  }
}

// The bounds above the node have been forgotten.
void DeadlineIndex::TakeDueOfNode(std::size_t level, std::size_t node, double now,
                                  std::vector<std::uint16_t>& due) {
  auto& bounds = levels_[level][node].bounds;
  const simd::DueInLine found = simd::FindDue(bounds.data(), now);
  for (unsigned bits = found.bits; bits != 0; bits &= bits - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(bits));
    bounds[i] = kInfinity;
    due.push_back(static_cast<std::uint16_t>(node * kFanOut + i));
  }
  Lower(level + 1, node, found.least_of_rest);
}

}  // namespace tickwell
