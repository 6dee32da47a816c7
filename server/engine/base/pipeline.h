#pragma once

#include <cstddef>

namespace tickwell {

// Calls `prefetch(i)` and, some turns later, `work(i)` for each i from `first` up to `end`. So the
// cache misses of several turns overlap.
template <typename Prefetching, typename Work>
void Pipeline(std::size_t first, std::size_t end, const Prefetching& prefetch, const Work& work) {
  constexpr std::size_t kAhead = 24;
  for (std::size_t i = first; i < end && i < first + kAhead; ++i) prefetch(i);
  for (std::size_t i = first; i < end; ++i) {
    if (i + kAhead < end) prefetch(i + kAhead);
    work(i);
  }
}

}  // namespace tickwell
