// Every cell of a chunk is a double. Ids and times are whole numbers below 2^53, so they are exact,
// and the SIMD kernels need no integer conversion.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "engine/types.h"

namespace tickwell {

using Column = std::size_t;

// Every row starts with the id, and goes on with the attributes.
inline constexpr Column kIdColumn = 0;
constexpr Column AttributeColumnOf(Slot slot) { return kIdColumn + 1 + slot; }

// Columns are padded to a multiple of this many rows, so kernels work in whole vectors to the end.
inline constexpr std::size_t kRowsPerCacheLine = 8;

// A view of one row of a block of columns. With a row count it stands for the rows that follow too.
template <typename Cell>
class BasicRow {
 public:
  BasicRow(Cell* block, std::size_t stride, std::size_t index = 0)
      : first_cell_(block + index), stride_(stride) {}

  // NOLINTNEXTLINE(google-explicit-constructor): converts as `double*` does to `const double*`.
  operator BasicRow<const Cell>() const
    requires(!std::is_const_v<Cell>)
  {
    return {first_cell_, stride_};
  }

  Cell& operator[](Column column) const { return first_cell_[column * stride_]; }
  BasicRow operator+(std::size_t rows) const { return {first_cell_, stride_, rows}; }

  Cell& attribute(Slot slot) const { return (*this)[AttributeColumnOf(slot)]; }

  Micros time(Column column) const { return static_cast<Micros>((*this)[column]); }
  void set_time(Column column, Micros time) const { (*this)[column] = static_cast<double>(time); }

  EntityId id() const { return static_cast<EntityId>(time(kIdColumn)); }
  void set_id(EntityId id) const { set_time(kIdColumn, static_cast<std::int64_t>(id)); }

 private:
  Cell* first_cell_;
  std::size_t stride_;
};

using Row = BasicRow<double>;
using ConstRow = BasicRow<const double>;

inline void CopyRow(ConstRow from, Row to, std::size_t column_count) {
  for (Column column = 0; column < column_count; ++column) to[column] = from[column];
}

inline void CopyRows(ConstRow from, std::size_t count, Row to, std::size_t column_count) {
  for (Column column = 0; column < column_count; ++column)
    std::copy_n(&from[column], count, &to[column]);
}

}  // namespace tickwell
