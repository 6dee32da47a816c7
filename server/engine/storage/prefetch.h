#pragma once

namespace tickwell {

// Starts to load the cell's cache line, so that several misses can overlap.
template <typename Cell>
void Prefetch(const Cell& cell) {
  __builtin_prefetch(&cell);
  // GCC deletes a function or loop that does nothing but prefetch. This counts as doing something.
  asm volatile("");
}

}  // namespace tickwell
