#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/buffers.h"
#include "engine/base/prefetch.h"
#include "engine/base/row.h"
#include "engine/types.h"

namespace tickwell {

// Room for a search to work in, which its user keeps from frame to frame.
struct DueBuffers {
  std::vector<std::uint16_t> lines;  // Of kRowsPerCacheLine rows each.
  std::vector<std::uint16_t> rows;
};

// For a column of deadlines, such as wake times: finds the rows that are due without
// reading the others. It is a tree of lower bounds, each node a cache line: one for each line of
// rows, one for each line of those, and so on. A bound that is too low costs one needless look,
// which corrects it, so postponing or removing a row needs no upkeep.
class DeadlineIndex {
 public:
  bool AnyDue(double now) const { return earliest_ <= now; }
  // No row is due before this.
  double earliest() const { return earliest_; }

  // To be called whenever a row gets a deadline.
  void Note(std::size_t row, double deadline) {
    const std::size_t line = row / kFanOut;
    if (line / kFanOut >= levels_[0].size()) Grow(line);
    Lower(0, line, deadline);
  }

  void PrefetchForNote(std::size_t row) const {
    if (row / kFanOut / kFanOut < levels_[0].size()) Prefetch(levels_[0][row / kFanOut / kFanOut]);
  }
  std::size_t bytes() const { return BytesOfBuffers(levels_[0], levels_[1], levels_[2]); }

  // A search has two halves, so that the caller can start to load the lines in between. The first
  // lists the lines that may have a due row. The second lists those rows, in order, and forgets
  // them: Note must give each its next deadline.
  void TakeDueLines(double now, std::size_t row_count, DueBuffers& due);
  template <typename Deadlines>
  void TakeDueRows(double now, const Deadlines& deadlines, DueBuffers& due) {
    due.rows.clear();
    for (const std::size_t line : due.lines) {
      // Without a branch, which could not be predicted.
      const std::size_t first = line * kFanOut;
      unsigned bits = 0;
      double next_deadline = kInfinity;
      for (std::size_t i = 0; i < std::min(kFanOut, deadlines.size() - first); ++i) {
        const double deadline = deadlines[first + i];
        const unsigned is_due = deadline <= now ? 1 : 0;
        bits |= is_due << i;
        next_deadline = std::min(next_deadline, kPenalty[is_due] + deadline);
      }
      Lower(0, line, next_deadline);
      for (; bits != 0; bits &= bits - 1)
        due.rows.push_back(
            static_cast<std::uint16_t>(first + static_cast<std::size_t>(std::countr_zero(bits))));
    }
  }

  // The first half, which also starts to load the lines.
  template <typename Deadlines>
  void TakeAndPrefetchDueLines(double now, const Deadlines& deadlines, DueBuffers& due) {
    TakeDueLines(now, deadlines.size(), due);
    for (const std::size_t line : due.lines) Prefetch(deadlines[line * kFanOut]);
  }

  // Visits the rows of the same lines, not all of which are due, and changes nothing.
  template <typename Visit>
  void ForEachDueRow(double now, std::size_t row_count, const Visit& visit) const {
    const auto visit_line = [&](std::size_t line) {
      for (std::size_t row = line * kFanOut; row < std::min((line + 1) * kFanOut, row_count); ++row)
        visit(row);
    };
    for (std::size_t node = 0; AnyDue(now) && node < levels_.back().size(); ++node)
      VisitDueOfNode<kLevels - 1>(node, now, visit_line);
  }

 private:
  static constexpr std::size_t kFanOut = kRowsPerCacheLine;
  static constexpr std::size_t kLevels = 3;
  static constexpr std::array<double, 2> kPenalty = {0, kInfinity};

  struct alignas(64) Node {
    std::array<double, kFanOut> bounds;
  };

  void Lower(std::size_t level, std::size_t index, double deadline) {
    for (; level < kLevels; ++level, index /= kFanOut) {
      double& bound = levels_[level][index / kFanOut].bounds[index % kFanOut];
      bound = std::min(bound, deadline);
    }
    earliest_ = std::min(earliest_, deadline);
  }

  template <std::size_t Level, typename Visit>
  void VisitDueOfNode(std::size_t node, double now, const Visit& visit) const {
    for (std::size_t i = 0; i < kFanOut; ++i) {
      if (levels_[Level][node].bounds[i] > now) continue;
      if constexpr (Level == 0) {
        visit(node * kFanOut + i);
      } else {
        VisitDueOfNode<Level - 1>(node * kFanOut + i, now, visit);
      }
    }
  }

  void Grow(std::size_t line);
  void TakeDueOfNode(std::size_t level, std::size_t node, double now,
                     std::vector<std::uint16_t>& due);

  double earliest_ = kInfinity;
  std::array<std::vector<Node>, kLevels> levels_;
};

}  // namespace tickwell
