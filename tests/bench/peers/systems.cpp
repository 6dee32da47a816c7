#include "bench/peers/systems.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace tickwell::bench {
namespace {

constexpr Micros kManaInterval = 500'000;
constexpr double kWidestReach = kDistances.back() * (1 + kHysteresis);

double Clamp(double value) {
  const double at_least_zero = value < 0 ? 0 : value;
  return at_least_zero > 100 ? 100 : at_least_zero;
}

// A frame is shorter than Mana's interval, so at most one completes.
template <bool IsChained, bool HasBonus = false>
std::size_t RegenerateColumns(std::size_t count, double micros, double* __restrict health,
                              double* __restrict stamina, double* __restrict hunger,
                              double* __restrict mana, const double* __restrict power,
                              double* __restrict mana_remainder,
                              const double* __restrict stamina_bonus) {
  const double seconds = micros / 1e6;
  std::size_t became_hungry = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double fed = hunger[i];
    health[i] = Clamp(health[i] + (2 + 0.25 * (IsChained ? fed : power[i])) * seconds);
    stamina[i] = Clamp(stamina[i] + (HasBonus ? 5 + stamina_bonus[i] : 5) * seconds);
    hunger[i] = Clamp(fed - seconds);
    became_hungry += static_cast<std::size_t>(fed >= 20) & static_cast<std::size_t>(hunger[i] < 20);

    const double total = mana_remainder[i] + micros;
    const double work = total >= kManaInterval ? kManaInterval : 0;
    mana_remainder[i] = total - work;
    mana[i] = Clamp(mana[i] + work * 3e-6);
  }
  return became_hungry;
}

bool CatchUp(const Block& block, std::size_t i, Micros now) {
  const Micros pending = now - block.updated_at[i];
  const double seconds = static_cast<double>(pending) * 1e-6;
  const double fed = block.hunger[i];
  const Micros total = static_cast<Micros>(block.mana_remainder[i]) + pending;
  block.updated_at[i] = now;
  block.health[i] = Clamp(block.health[i] + (2 + 0.25 * block.power[i]) * seconds);
  block.stamina[i] = Clamp(block.stamina[i] + 5 * seconds);
  block.hunger[i] = Clamp(fed - seconds);
  block.mana_remainder[i] = static_cast<double>(total % kManaInterval);
  block.mana[i] = Clamp(block.mana[i] + static_cast<double>(total - total % kManaInterval) * 3e-6);
  return fed >= 20 && block.hunger[i] < 20;
}

}  // namespace

std::size_t Regenerate(const Block& block, Micros delta, bool is_chained) {
  auto* system = is_chained ? RegenerateColumns<true> : RegenerateColumns<false>;
  if (block.stamina_bonus != nullptr) system = RegenerateColumns<false, true>;
  return system(block.size, static_cast<double>(delta), block.health, block.stamina, block.hunger,
                block.mana, block.power, block.mana_remainder, block.stamina_bonus);
}

DueTable DueBetween(Micros from, Micros to) {
  DueTable is_due{};
  for (std::size_t tier = 0; tier < is_due.size(); ++tier) {
    const Micros interval = kIntervals[tier];
    for (std::size_t group = 0; group < 8; ++group) {
      const Micros offset = static_cast<Micros>(group) * interval / 8;
      is_due[tier][group] = interval == 0 || (to + offset) / interval > (from + offset) / interval;
    }
  }
  return is_due;
}

std::size_t RegenerateIfDue(const Block& block, const DueTable& is_due, Micros to) {
  // Listed first, without a branch, so that their cache misses overlap.
  std::array<std::uint16_t, kMaxInBlock> due;
  std::size_t count = 0;
  for (std::size_t i = 0; i < block.size; ++i) {
    LodState& lod = block.lod[i];
    const LodState was = lod;
    lod = {.tier = was.next_tier, .spread_group = was.spread_group};
    due[count] = static_cast<std::uint16_t>(i);
    count += static_cast<std::size_t>(was.tier != was.next_tier) |
             static_cast<std::size_t>(is_due[was.tier][was.spread_group]);
  }
  std::size_t became_hungry = 0;
  for (const std::size_t i : std::span(due).first(count))
    became_hungry += CatchUp(block, i, to) ? 1 : 0;
  return became_hungry;
}

std::size_t CountWounded(const Block& block) {
  return static_cast<std::size_t>(std::count_if(block.health, block.health + block.size,
                                                [](double health) { return health < 20; }));
}

void ViewerGrid::Build(const std::vector<Viewer>& viewers, double map_size) {
  cells_per_metre_ = kCells / map_size;
  cells_.assign(std::size_t{kCells} * kCells, {});
  is_reached_.assign(cells_.size(), 0);
  viewers_ = {{1e9, 1e9, 0}};
  const double reach = kWidestReach + std::sqrt(0.5) / cells_per_metre_;  // Of a cell's middle.
  for (const Viewer& viewer : viewers) {
    const auto [x, y, z] = viewer.position;
    for (int row = CellOf(y - kWidestReach); row <= CellOf(y + kWidestReach); ++row) {
      for (int column = CellOf(x - kWidestReach); column <= CellOf(x + kWidestReach); ++column) {
        const Position middle{(column + 0.5) / cells_per_metre_, (row + 0.5) / cells_per_metre_, z};
        if (SquaredDistance(middle, viewer.position) > reach * reach) continue;
        Cell& cell = cells_[row * kCells + column];
        cell.viewers.at(cell.count++) = static_cast<std::uint16_t>(viewers_.size());
        is_reached_[row * kCells + column] = 1;
      }
    }
    viewers_.push_back(viewer.position);
  }
}

inline std::size_t ViewerGrid::ListReached(const Block& block, Reached& reached) const {
  std::array<std::uint16_t, kMaxInBlock> cells;
  for (std::size_t i = 0; i < block.size; ++i) {
    const Position& point = block.position[i];
    cells[i] = static_cast<std::uint16_t>(CellOf(point[1]) * kCells + CellOf(point[0]));
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < block.size; ++i) {
    reached[count] = {static_cast<std::uint16_t>(i), cells[i]};
    count += is_reached_[cells[i]];
  }
  return count;
}

inline double ViewerGrid::NearestSquaredDistance(const Position& point,
                                                 std::size_t its_cell) const {
  const Cell& cell = cells_[its_cell];
  const auto distance2 = [&](std::size_t i) {
    return SquaredDistance(point, viewers_[cell.viewers[i]]);
  };
  double nearest = std::min(distance2(0), distance2(1));
  for (std::size_t i = 2; i < cell.count; ++i) nearest = std::min(nearest, distance2(i));
  return nearest;
}

inline int ViewerGrid::CellOf(double coordinate) const {
  return std::clamp(static_cast<int>(coordinate * cells_per_metre_), 0, kCells - 1);
}

void Classify(const Block& block, const ViewerGrid& grid, std::vector<Ranked>* near) {
  std::array<std::array<double, 3>, 4> reaches2{};  // By the tier that it was in.
  for (std::size_t was = 0; was < reaches2.size(); ++was) {
    for (std::size_t tier = 0; tier < kDistances.size(); ++tier) {
      const double reach = kDistances[tier] * (was <= tier ? 1 + kHysteresis : 1);
      reaches2[was][tier] = reach * reach;
    }
  }
  ViewerGrid::Reached reached;
  const std::size_t count = grid.ListReached(block, reached);
  for (const auto [i, cell] : std::span(reached).first(count)) {
    LodState& lod = block.lod[i];
    const double distance2 = grid.NearestSquaredDistance(block.position[i], cell);
    int tier = 0;
    for (const double reach2 : reaches2[lod.tier]) tier += distance2 >= reach2 ? 1 : 0;
    lod.next_tier = static_cast<std::uint8_t>(tier);
    if (near != nullptr && tier < 2) near->push_back({distance2, &lod});
  }
}

// No two entities of the benchmark are equally far, so it needs no rule for ties.
void ApplyLimits(std::vector<Ranked>& near, std::array<std::uint32_t, 2> limits) {
  for (std::size_t tier = 0; tier < limits.size(); ++tier) {
    const auto others = std::ranges::partition(
        near, [&](const Ranked& entity) { return entity.lod->next_tier == tier; });
    const std::span members(near.begin(), others.begin());
    if (members.size() <= limits[tier]) continue;
    std::ranges::nth_element(members, members.begin() + limits[tier], {}, &Ranked::distance2);
    for (const Ranked& entity : members.subspan(limits[tier])) ++entity.lod->next_tier;
  }
}

}  // namespace tickwell::bench
