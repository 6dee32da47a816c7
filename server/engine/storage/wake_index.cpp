#include "engine/storage/wake_index.h"

#include <algorithm>

namespace tickwell {

void WakeIndex::Note(std::size_t row, double wake) {
  const std::size_t block = row / kBlockRows;
  if (block >= earliest_in_block_.size()) earliest_in_block_.resize(block + 1, kInfinity);
  earliest_in_block_[block] = std::min(earliest_in_block_[block], wake);
  earliest_ = std::min(earliest_, wake);
}

void WakeIndex::TakeDue(std::span<const double> wakes, Micros now,
                        std::vector<std::uint16_t>& rows) {
  const auto due = static_cast<double>(now);
  double earliest = kInfinity;
  for (std::size_t block = 0; block < earliest_in_block_.size(); ++block) {
    double& bound = earliest_in_block_[block];
    if (bound <= due) bound = TakeDueInBlock(wakes, block, due, rows);
    earliest = std::min(earliest, bound);
  }
  earliest_ = earliest;
}

// Returns the earliest wake time of the rows that are left.
double WakeIndex::TakeDueInBlock(std::span<const double> wakes, std::size_t block, double due,
                                 std::vector<std::uint16_t>& rows) {
  double earliest = kInfinity;
  const std::size_t end = std::min(wakes.size(), (block + 1) * kBlockRows);
  for (std::size_t row = block * kBlockRows; row < end; ++row) {
    if (wakes[row] <= due) {
      rows.push_back(static_cast<std::uint16_t>(row));
    } else {
      earliest = std::min(earliest, wakes[row]);
    }
  }
  return earliest;
}

}  // namespace tickwell
