#include "engine/storage/columns.h"

#include <algorithm>
#include <utility>

namespace tickwell {
namespace {

// Columns a power of two apart compete for the same cache sets, so a column takes an odd number of
// cache lines.
std::size_t PaddedRows(std::size_t rows) {
  const std::size_t lines = (rows + kRowsPerCacheLine - 1) / kRowsPerCacheLine;
  return (lines | 1) * kRowsPerCacheLine;
}

}  // namespace

std::size_t Columns::RowsIn(std::size_t bytes, std::size_t column_count) {
  const std::size_t lines = bytes / (column_count * sizeof(double) * kRowsPerCacheLine);
  return ((lines - 1) | 1) * kRowsPerCacheLine;
}

void Columns::Grow(std::size_t more_to_come, std::size_t max_rows) {
  const std::size_t wanted = size_ + std::max<std::size_t>(size_, more_to_come + 1);
  Reallocate(std::min(wanted, max_rows));
}

void Columns::RemoveLast() {
  --size_;
  if (size_ > 0 && PaddedRows(size_) <= capacity_ / 4) Reallocate(std::size_t{2} * size_);
}

void Columns::Reallocate(std::size_t rows) {
  const std::size_t capacity = PaddedRows(rows);
  CellBuffer cells = AllocateCells(capacity * column_count_);
  if (size_ > 0) CopyRows((*this)[0], size_, {cells.get(), capacity}, column_count_);
  cells_ = std::move(cells);
  capacity_ = static_cast<std::uint32_t>(capacity);
}

}  // namespace tickwell
