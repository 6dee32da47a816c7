// Column kernels, compiled for several instruction sets and chosen at run time. Every target gives
// the same bits as the scalar code.
//
// A kernel takes a first row and a count of up to kTileRows, and may read and write the padding up
// to the next multiple of kRowsPerCacheLine rows.
#pragma once

#include <cstddef>
#include <span>

#include "engine/base/row.h"
#include "engine/rules/rule.h"
#include "engine/rules/semantics.h"
#include "engine/simd/tile.h"
#include "engine/types.h"

namespace tickwell::simd {

// A time for each row: the later of `at_least` and, if there are any, its stamp.
struct RowTimes {
  Micros at_least = 0;
  const double* stamps = nullptr;
};

// The values that the runs of a rule that is not chained have at `times`.
void EvaluateRuns(const Rule& rule, ConstRow rows, std::size_t count, RowTimes times,
                  double* values);

// Applies a chained rule from each row's last update until `to`. `samples` holds the values of its
// rate attribute.
void ApplyChainedRule(const Rule& rule, Row rows, std::size_t count, const double* samples,
                      RowTimes from, Micros to);

struct DueInLine {
  unsigned bits = 0;
  double least_of_rest = kInfinity;
};

// Which of the deadlines in one cache line have come.
DueInLine FindDue(const double* deadlines, double now);

// What multiplies the limit of a test with `of`, row by row.
struct Factors {
  const double* values = nullptr;
  double tidy_below = 0;
};

// The rows of a tile whose value passes the test.
RowSet Compare(const Comparison& test, const double* values, std::size_t count,
               Factors factors = {});

// The same for a threshold or an attribute test, which may have an `of`.
template <typename Test>
RowSet Compare(const Test& tested, const double* values, ConstRow rows, std::size_t count,
               const Semantics& semantics) {
  return Compare(tested.test, values, count,
                 {tested.of ? &rows.attribute(*tested.of) : nullptr, semantics.tidy_below});
}

// IsInRange for any number of values, which need no padding.
bool AreAllInRange(std::span<const double> values);

}  // namespace tickwell::simd
