// Auras as an ECS user would write them: at each beat, everyone looks up their cell in a flat grid
// of the carriers. The grid is built only once if no carrier walks.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "bench/peers/systems.h"
#include "bench/workloads.h"
#include "engine/types.h"

namespace tickwell::bench {

class Auras {
 public:
  explicit Auras(const Workload& workload)
      : workload_(workload),
        width_(static_cast<int>(workload.map_size / kSide) + 1),
        sources_(workload.carriers > 0 ? workload.entities : 0),
        bonuses_(sources_.size()) {}

  const double* BonusesOf(const Block& block) const {
    return bonuses_.empty() ? nullptr : &bonuses_[block.first];
  }

  template <typename Storage>
  void BuildGrid(Storage& storage) {
    if (!starts_.empty() && workload_.walkers() < workload_.entities) return;
    starts_.assign(static_cast<std::size_t>(width_) * width_ + 1, 0);
    occupied_.assign(starts_.size() / 64 + 1, 0);
    ForEachEntry(storage, [&](std::size_t cell, const Entry& /*entry*/) {
      ++starts_[cell];
      occupied_[cell / 64] |= std::uint64_t{1} << cell % 64;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    ForEachEntry(storage,
                 [&](std::size_t cell, const Entry& entry) { entries_[--starts_[cell]] = entry; });
  }

  void Check(const Block& block) {
    // Listed first, without a branch: those that have the effect, or are near a carrier.
    std::array<std::uint32_t, kMaxInBlock> cells;
    std::array<std::uint16_t, kMaxInBlock> rows;
    for (std::size_t i = 0; i < block.size; ++i)
      cells[i] = static_cast<std::uint32_t>(CellOf(block.position[i][1]) * width_ +
                                            CellOf(block.position[i][0]));
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.size; ++i) {
      rows[count] = static_cast<std::uint16_t>(i);
      count += (occupied_[cells[i] / 64] >> cells[i] % 64 & 1) |
               static_cast<std::size_t>(sources_[block.first + i] != 0);
    }
    for (const std::size_t i : std::span(rows).first(count)) {
      const std::uint32_t source = LowestInReach(block.position[i], cells[i], block.first + i + 1);
      sources_[block.first + i] = source;
      bonuses_[block.first + i] = source != 0 ? kAuraBonus : 0;
    }
  }

 private:
  static constexpr double kSide = kAuraRadius;

  struct Entry {
    double x = 0;
    double y = 0;
    std::uint32_t id = 0;
  };

  int CellOf(double coordinate) const {
    return std::clamp(static_cast<int>(coordinate * (1 / kSide)), 0, width_ - 1);
  }

  // By ascending id, so that each cell lists the lowest last.
  template <typename Storage, typename Visit>
  void ForEachEntry(Storage& storage, const Visit& visit) const {
    for (std::uint32_t id = workload_.entities - workload_.carriers + 1; id <= workload_.entities;
         ++id) {
      const auto [x, y, z] = storage.PositionOf(EntityId{id});
      for (int row = CellOf(y - kAuraRadius); row <= CellOf(y + kAuraRadius); ++row) {
        for (int column = CellOf(x - kAuraRadius); column <= CellOf(x + kAuraRadius); ++column)
          visit(static_cast<std::size_t>(row) * width_ + column, Entry{x, y, id});
      }
    }
  }

  std::uint32_t LowestInReach(const Position& at, std::size_t cell, std::size_t own_id) const {
    std::uint32_t lowest = 0;
    for (std::size_t i = starts_[cell]; i < starts_[cell + 1]; ++i) {
      const auto [x, y, id] = entries_[i];
      const double distance2 = (at[0] - x) * (at[0] - x) + (at[1] - y) * (at[1] - y);
      lowest = distance2 <= kAuraRadius * kAuraRadius && id != own_id ? id : lowest;
    }
    return lowest;
  }

  Workload workload_;
  int width_;
  std::vector<std::uint32_t> starts_;    // By cell, in `entries_`.
  std::vector<std::uint64_t> occupied_;  // A bit for each cell, which fits the cache.
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> sources_;
  std::vector<double> bonuses_;
};

}  // namespace tickwell::bench
