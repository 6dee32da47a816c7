#include "engine/processors/lod/viewers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/storage/hash_terms.h"

namespace tickwell {

void Viewers::Set(const std::string& name, const ViewerState& state) {
  const auto [entry, is_new] = viewers_.try_emplace(name, ViewerState{kNowhere});
  ViewerState& viewer = entry->second;
  if (!is_new) hash_ -= HashOfViewer(name, viewer);
  hash_ += HashOfViewer(name, state);
  NoteOrigin(name, viewer);
  viewer.follow = state.follow;
  if (viewer.follow != EntityId{}) followers_[{viewer.follow, name}] = {&viewer};
  std::ranges::transform(state.position, viewer.position.begin(), WithoutNegativeZero);
  if (viewer.expires_at != kNever) expiries_.erase({viewer.expires_at, name});
  viewer.expires_at = state.expires_at;
  if (viewer.expires_at != kNever) expiries_.emplace(viewer.expires_at, name);
}

void Viewers::Remove(const std::string& name) {
  const auto viewer = viewers_.find(name);
  if (viewer == viewers_.end()) return;
  NoteOrigin(name, viewer->second);
  // No frame saw it, so there is nothing to remember.
  if (origins_.at(name) == kNowhere) origins_.erase(name);
  expiries_.erase({viewer->second.expires_at, name});
  hash_ -= HashOfViewer(name, viewer->second);
  viewers_.erase(viewer);
}

std::vector<std::string> Viewers::FollowersOf(EntityId id) const {
  std::vector<std::string> names;
  for (auto entry = followers_.lower_bound({id, ""});
       entry != followers_.end() && entry->first.first == id; ++entry)
    names.push_back(entry->first.second);
  return names;
}

// For a viewer that is about to be set or removed. It stops following.
void Viewers::NoteOrigin(const std::string& name, const ViewerState& viewer) {
  const auto follower = followers_.extract({viewer.follow, name});
  origins_.try_emplace(name, follower ? follower.mapped().origin : viewer.position);
}

ViewersByName Viewers::Expire(Micros now) {
  ViewersByName expired;
  while (!expiries_.empty() && expiries_.begin()->first <= now)
    Remove(expired.insert(*viewers_.find(expiries_.begin()->second)).first->first);
  return expired;
}

void Viewers::TakeMovements(std::vector<Movement>& movements) {
  movements.clear();
  for (auto& [key, follower] : followers_) {
    const Position& destination = follower.viewer->position;
    const Position origin = std::exchange(follower.origin, destination);
    if (destination != origin && !origins_.contains(key.second))
      movements.push_back({origin, destination});
  }
  for (const auto& [name, origin] : origins_) {
    const auto viewer = viewers_.find(name);
    const Position& destination = viewer != viewers_.end() ? viewer->second.position : kNowhere;
    if (destination != origin) movements.push_back({origin, destination});
  }
  origins_.clear();
  if (movements.empty()) return;
  positions_.clear();
  for (const auto& [name, viewer] : viewers_) positions_.push_back(viewer.position);
}

void PointGrid::Build(std::span<const Position> points, double reach) {
  // A margin for the rounding of a squared distance, which may even underflow.
  const double safe_reach = reach * 1.001 + 1e-100;
  ChooseAxes(points, safe_reach);
  const auto for_each_cell_near = [&](const Position& point, const auto& visit) {
    const auto& [across, along] = axes_;
    const std::uint32_t last_row = across.CellOf(point, safe_reach);
    for (std::uint32_t row = across.CellOf(point, -safe_reach); row <= last_row; ++row) {
      const double gap = std::min(across.GapTo(row, point) / safe_reach, 1.0);
      const double half_chord = safe_reach * std::sqrt(1.001 - gap * gap);
      const std::uint32_t last = along.CellOf(point, half_chord);
      for (std::uint32_t i = along.CellOf(point, -half_chord); i <= last; ++i)
        visit(row * along.cells + i);
    }
  };
  starts_.assign(std::size_t{axes_[0].cells} * axes_[1].cells + 1, 0);
  for (const Position& point : points)
    for_each_cell_near(point, [&](std::size_t cell) { ++starts_[cell]; });
  const auto padded = [](std::uint32_t count) { return (count + kGroup - 1) / kGroup * kGroup; };
  std::transform_exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U, std::plus(),
                                padded);
  members_.assign(starts_.back(), static_cast<std::uint32_t>(points.size()));
  ends_ = starts_;
  for (std::uint32_t i = 0; i < points.size(); ++i)
    for_each_cell_near(points[i], [&](std::size_t cell) { members_[ends_[cell]++] = i; });
  points_.assign(points.begin(), points.end());
  points_.push_back(kNowhere);
}

// A cell is at least half as wide as the reach, so a point is in a few dozen cells at most. There
// are up to 64 cells for each point.
void PointGrid::ChooseAxes(std::span<const Position> points, double reach) {
  axes_ = {};
  if (points.empty()) return;
  const double max_cells = 8 * std::sqrt(static_cast<double>(points.size()));
  std::array<Axis, kAxes> axes;
  for (std::size_t i = 0; i < kAxes; ++i) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const Position& point) { return point[i]; });
    const double extent = high[i] - low[i] + 2 * reach;
    const double cells = std::clamp(std::floor(2 * extent / reach), 1.0, std::floor(max_cells));
    axes[i] = {i, low[i] - reach, cells / extent, static_cast<std::uint32_t>(cells)};
  }
  std::ranges::sort(axes, std::greater(), &Axis::cells);
  axes_ = {axes[0], axes[1]};
}

}  // namespace tickwell
