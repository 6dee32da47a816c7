#pragma once

#include <array>
#include <cstddef>

namespace tickwell {

inline constexpr std::size_t kPipelineDepth = 32;

// Calls `prefetch(i)` and, some turns later, `work(i)` for each i from `first` up to `end`. So the
// cache misses of several turns overlap.
template <typename Prefetching, typename Work>
void Pipeline(std::size_t first, std::size_t end, const Prefetching& prefetch, const Work& work) {
  for (std::size_t i = first; i < end && i < first + kPipelineDepth; ++i) prefetch(i);
  for (std::size_t i = first; i < end; ++i) {
    work(i);
    if (i + kPipelineDepth < end) prefetch(i + kPipelineDepth);
  }
}

// The same with `work(i, found)`, where `found` is what `find(i)` returned.
template <typename Find, typename Work>
void PipelineFinds(std::size_t first, std::size_t end, const Find& find, const Work& work) {
  std::array<decltype(find(first)), kPipelineDepth> found{};
  Pipeline(
      first, end, [&](std::size_t i) { found[i % kPipelineDepth] = find(i); },
      [&](std::size_t i) { work(i, found[i % kPipelineDepth]); });
}

}  // namespace tickwell
