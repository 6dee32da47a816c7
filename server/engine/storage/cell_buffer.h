#pragma once

#include <cstddef>
#include <memory>

namespace tickwell {

// The size of a huge page, and so of a full chunk: one TLB entry then covers all its columns.
inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

struct CellBufferDeleter {
  std::size_t bytes = 0;
  void operator()(double* cells) const;
};

using CellBuffer = std::unique_ptr<double, CellBufferDeleter>;

// Zeroed doubles that start on a cache line. A large buffer comes straight from the operating
// system, and goes back to it when freed.
CellBuffer AllocateCells(std::size_t count);

}  // namespace tickwell
