#include "engine/storage/wake_index.h"

#include <algorithm>

#include "engine/simd/kernels.h"
#include "engine/storage/columns.h"
#include "engine/storage/prefetch.h"

namespace tickwell {

void WakeIndex::Note(std::size_t row, double wake) {
  const std::size_t block = row / kBlockRows;
  if (block >= earliest_in_block_.size()) {
    earliest_in_block_.resize((block / kRowsPerCacheLine + 1) * kRowsPerCacheLine, kInfinity);
  }
  earliest_in_block_[block] = std::min(earliest_in_block_[block], wake);
  earliest_ = std::min(earliest_, wake);
}

void WakeIndex::TakeDue(std::span<const double> wakes, Micros now,
                        std::vector<std::uint16_t>& rows) {
  const Comparison is_due{Relation::kAtMost, static_cast<double>(now)};
  const auto block_at = [&](std::size_t block) {
    const auto rest = wakes.subspan(std::min(block * kBlockRows, wakes.size()));
    return rest.first(std::min(kBlockRows, rest.size()));
  };
  const auto for_each_due_block = [&](const auto& visit) {
    for (std::size_t first = 0; first < earliest_in_block_.size(); first += simd::kTileRows) {
      const std::size_t count = std::min(simd::kTileRows, earliest_in_block_.size() - first);
      simd::Compare(is_due, &earliest_in_block_[first], count).ForEach([&](std::size_t i) {
        visit(first + i);
      });
    }
  };

  // The blocks are far apart and cold. Asking for them all first lets the misses overlap.
  for_each_due_block([&](std::size_t block) {
    const std::span<const double> times = block_at(block);
    for (std::size_t i = 0; i < times.size(); i += kRowsPerCacheLine) Prefetch(times[i]);
  });
  for_each_due_block([&](std::size_t block) {
    const std::span<const double> times = block_at(block);
    double earliest = kInfinity;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (is_due.HoldsFor(times[i])) {
        rows.push_back(static_cast<std::uint16_t>(block * kBlockRows + i));
      } else {
        earliest = std::min(earliest, times[i]);
      }
    }
    earliest_in_block_[block] = earliest;
  });
  earliest_ = simd::Least(earliest_in_block_);
}

}  // namespace tickwell
