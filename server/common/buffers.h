#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tickwell {

// Empties a buffer for its next use. It keeps the memory, unless that is far more than the last use
// needed: one frame with a million events must not hold their space for ever.
// `kept_bytes` is for one that has bursts, since fresh memory takes longer to touch than to fill.
template <typename T>
void Recycle(std::vector<T>& buffer, std::size_t kept_bytes = 0) {
  constexpr std::size_t kAlwaysKeptBytes = std::size_t{64} << 10;
  const bool is_oversized = buffer.capacity() * sizeof(T) > kAlwaysKeptBytes + kept_bytes &&
                            buffer.size() < buffer.capacity() / 16;
  buffer.clear();
  if (is_oversized) buffer.shrink_to_fit();
}

template <typename... Vectors>
std::size_t BytesOfBuffers(const Vectors&... buffers) {
  return (... + (buffers.capacity() * sizeof(typename Vectors::value_type)));
}

template <typename T>
void SortAndDropRepeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace tickwell
