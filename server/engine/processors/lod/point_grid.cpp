#include "engine/processors/lod/point_grid.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace tickwell {

void PointGrid::Build(std::span<const Position> points, double reach) {
  // A margin for the rounding of a squared distance, which may even underflow.
  const double safe_reach = reach * 1.001 + 1e-100;
  ChooseAxes(points, safe_reach);
  const auto for_each_cell_near = [&](const Position& point, const auto& visit) {
    const auto& [across, along] = axes_;
    for (std::size_t i = across.CellOf(point, -safe_reach); i <= across.CellOf(point, safe_reach);
         ++i) {
      for (std::size_t j = along.CellOf(point, -safe_reach); j <= along.CellOf(point, safe_reach);
           ++j)
        visit(i * along.cells + j);
    }
  };
  starts_.assign(axes_[0].cells * axes_[1].cells + 1, 0);
  for (const Position& point : points)
    for_each_cell_near(point, [&](std::size_t cell) { ++starts_[cell]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (std::uint32_t i = 0; i < points.size(); ++i)
    for_each_cell_near(points[i], [&](std::size_t cell) { members_[--starts_[cell]] = i; });
}

// A cell is at least as wide as the reach, so a point is in a few cells only. There are up to
// sixteen cells for each point.
void PointGrid::ChooseAxes(std::span<const Position> points, double reach) {
  axes_ = {};
  if (points.empty()) return;
  const double most_cells = 4 * std::sqrt(static_cast<double>(points.size()));
  std::array<Axis, kAxes> axes;
  for (std::size_t i = 0; i < kAxes; ++i) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const Position& point) { return point[i]; });
    const double extent = high[i] - low[i] + 2 * reach;
    const double cells = std::clamp(std::floor(extent / reach), 1.0, std::floor(most_cells));
    axes[i] = {i, low[i] - reach, cells / extent, static_cast<std::size_t>(cells)};
  }
  std::ranges::sort(axes, std::greater(), &Axis::cells);
  axes_ = {axes[0], axes[1]};
}

}  // namespace tickwell
