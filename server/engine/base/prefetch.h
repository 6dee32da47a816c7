#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

namespace tickwell {

// Starts to load the cell's cache line, so that several misses can overlap. It goes only as far as
// the second-level cache, which can wait for more lines at once than the first.
template <typename Cell>
void Prefetch(const Cell& cell) {
  __builtin_prefetch(&cell, /*for writing=*/0, /*locality=*/2);
  // GCC deletes a function or loop that does nothing but prefetch. This counts as doing something.
  asm volatile("");
}

// The same for an address that may lie past the end of its object.
inline void PrefetchPast(const void* start, std::size_t bytes) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the object.
  __builtin_prefetch(reinterpret_cast<const void*>(address));
  asm volatile("");
}

// For a vector that is searched by whole cache lines.
template <typename T>
struct LineAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)
  static constexpr std::align_val_t kLine{64};

  LineAllocator() = default;
  template <typename Other>
  explicit LineAllocator(const LineAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kLine));
  }
  void deallocate(T* items, std::size_t /*count*/) { ::operator delete(items, kLine); }
  // NOLINTEND(readability-identifier-naming)
  bool operator==(const LineAllocator& other) const = default;
};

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
