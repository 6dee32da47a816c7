#include "engine/processors/aura/carrier_grid.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "engine/base/hash_words.h"

namespace tickwell {
namespace {

std::uint64_t KeyOf(const std::array<std::int64_t, kAxes>& cell, std::size_t level, double same) {
  return HashOfValues(cell[0], cell[1], cell[2], level, same);
}

Box PathOf(const Motion& motion) {
  const Position end = motion.At(motion.end);
  Box path;
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    std::tie(path.low[axis], path.high[axis]) = std::minmax(motion.position[axis], end[axis]);
  return path.Grown(motion.error);
}

}  // namespace

CarrierGrid::CarrierGrid(const Aura& aura) : aura_(&aura) {
  constexpr double kFinestSide = 0x1p-4;
  for (std::size_t level = 0; aura.radius && level < kLevels; ++level)
    levels_.emplace_back(level > 0 ? 8 * levels_.back().side()
                                   : std::max(4 * *aura.radius, kFinestSide));
}

std::size_t CarrierGrid::bytes() const {
  constexpr std::size_t kOverhead = 64;
  return cells_.size() * (sizeof(Cell) + kOverhead) + 2 * entries_ * sizeof(Entry);
}

Motion CarrierGrid::Shortened(Motion motion) const {
  if (levels_.empty()) return {};
  if (motion.error == 0) return motion;
  // Where rounding is this coarse, only the exact position of each beat will do.
  if (motion.error > MarginOf(0)) return {motion.position, {}, motion.start, motion.start + 1};
  const double pace = std::sqrt(SquaredDistance(motion.velocity, {}));
  const double wait = std::min<double>(levels_[0].side() / pace * kSecond, kMaxTime);
  if (wait < 1) return {motion.position, {}, motion.start, motion.start + 1};
  motion.end = std::min(motion.end, motion.start + static_cast<Micros>(wait));
  return motion;
}

bool CarrierGrid::Fits(const Carrier& carrier, const Motion& motion) {
  const auto [low, high] = PathOf(motion);
  return carrier.filed.RoomAt(low) >= 0 && carrier.filed.RoomAt(high) >= 0;
}

void CarrierGrid::Add(Carrier& carrier) {
  // With a little to spare, for one that is moved a step at a time.
  carrier.filed = PathOf(carrier.motion).Grown(levels_.empty() ? 0 : MarginOf(0) / 2);
  ForEachKey(carrier, [&](std::uint64_t key, std::size_t level) {
    Cell& cell = cells_[key];
    ++cell.count;
    if (level > 0) return;
    cell.entries.push_back({&carrier});
    ++entries_;
    NoteChange(key, cell);
  });
}

void CarrierGrid::Remove(Carrier& carrier) {
  carrier.is_retired = true;
  ForEachKey(carrier, [&](std::uint64_t key, std::size_t level) {
    Cell& cell = cells_.at(key);
    if (--cell.count == 0 || level == 0) NoteChange(key, cell);
  });
}

// It sorts once for all changes, or a crowd on one spot would take the square of its size.
void CarrierGrid::Tidy() {
  for (const std::uint64_t key : untidy_) {
    auto& [entries, count, is_untidy] = cells_.at(key);
    is_untidy = false;
    entries_ -=
        std::erase_if(entries, [](const Entry& entry) { return entry.carrier->is_retired; });
    std::ranges::sort(entries, [](Entry a, Entry b) { return a.carrier->Outranks(*b.carrier); });
    for (std::size_t i = entries.size(); i-- > 0;) {
      const bool is_followed_by_ally =
          i + 1 < entries.size() && entries[i].carrier->other == entries[i + 1].carrier->other;
      entries[i].next_side = is_followed_by_ally ? entries[i + 1].next_side : i + 1;
    }
    if (count == 0) cells_.erase(key);
  }
  untidy_.clear();
}

std::span<const CarrierGrid::Entry> CarrierGrid::Find(const Position& point, double same) const {
  const auto cell = cells_.find(KeyOf(levels_.empty() ? Coordinates{} : CellOf(point, 0), 0, same));
  return cell != cells_.end() ? std::span(cell->second.entries) : std::span<const Entry>();
}

Box CarrierGrid::SpaceAround(const Position& point, double same, bool has_found_none) const {
  const auto is_empty = [&](std::size_t level) {
    return !cells_.contains(KeyOf(CellOf(point, level), level, same));
  };
  std::size_t level = 0;
  while (has_found_none && level + 1 < kLevels && is_empty(level + 1)) ++level;
  Box box;
  for (std::size_t axis = 0; const std::int64_t cell : CellOf(point, level)) {
    box.low[axis] = static_cast<double>(cell) * levels_[level].side();
    box.high[axis] = box.low[axis] + levels_[level].side();
    ++axis;
  }
  // A little less, for rounding.
  return box.Grown(0.99 * MarginOf(level));
}

CarrierGrid::Coordinates CarrierGrid::CellOf(const Position& point, std::size_t level) const {
  const Lattice& lattice = levels_[level];
  return {lattice.CellOf(point[0]), lattice.CellOf(point[1]), lattice.CellOf(point[2])};
}

template <typename Visit>
void CarrierGrid::ForEachKey(const Carrier& carrier, const Visit& visit) const {
  if (levels_.empty()) visit(KeyOf({}, 0, carrier.same), 0);
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Box reach = carrier.filed.Grown(*aura_->radius + MarginOf(level));
    const Coordinates low = CellOf(reach.low, level);
    const Coordinates high = CellOf(reach.high, level);
    for (std::int64_t x = low[0]; x <= high[0]; ++x) {
      for (std::int64_t y = low[1]; y <= high[1]; ++y) {
        for (std::int64_t z = low[2]; z <= high[2]; ++z)
          visit(KeyOf({x, y, z}, level, carrier.same), level);
      }
    }
  }
}

void CarrierGrid::NoteChange(std::uint64_t key, Cell& cell) {
  if (!std::exchange(cell.is_untidy, true)) untidy_.push_back(key);
}

}  // namespace tickwell
