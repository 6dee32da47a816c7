#pragma once

#include <cstddef>
#include <cstdint>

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

}  // namespace tickwell
