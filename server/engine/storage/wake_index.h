#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/storage/columns.h"
#include "engine/units.h"

namespace tickwell {

// Finds the rows of a chunk whose wake time has come without reading the others. It is a tree of
// lower bounds, each node a cache line: one for each line of rows, one for each line of those, and
// so on. A bound that is too low costs one needless look, which corrects it, so postponing or
// removing a row needs no upkeep.
class WakeIndex {
 public:
  bool AnyDue(Micros now) const { return earliest_ <= static_cast<double>(now); }

  // To be called whenever a row gets a wake time.
  void Note(std::size_t row, double wake) {
    const std::size_t line = row / kFanOut;
    if (line / kFanOut >= levels_[0].size()) Grow(line);
    Lower(0, line, wake);
  }

  // Lists the lines of kRowsPerCacheLine rows that may have a due one, in order, and forgets them:
  // Note must give each its next time. `spare` is room to work in.
  void TakeDue(Micros now, std::vector<std::uint16_t>& lines, std::vector<std::uint16_t>& spare);

  // Visits the same lines, and changes nothing.
  template <typename Visit>
  void ForEachDueLine(Micros now, const Visit& visit) const {
    for (std::size_t node = 0; AnyDue(now) && node < levels_.back().size(); ++node)
      VisitDueOfNode<kLevels - 1>(node, static_cast<double>(now), visit);
  }

 private:
  static constexpr std::size_t kFanOut = kRowsPerCacheLine;
  static constexpr std::size_t kLevels = 3;

  struct alignas(64) Node {
    std::array<double, kFanOut> bounds;
  };

  void Lower(std::size_t level, std::size_t index, double wake) {
    for (; level < kLevels; ++level, index /= kFanOut) {
      double& bound = levels_[level][index / kFanOut].bounds[index % kFanOut];
      bound = std::min(bound, wake);
    }
    earliest_ = std::min(earliest_, wake);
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
