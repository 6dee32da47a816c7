#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/snapshot.h"
#include "engine/types.h"

namespace tickwell {

// Where a viewer comes from when it is added, and goes when it is removed.
inline constexpr Position kNowhere = {kInfinity, kInfinity, kInfinity};

struct Movement {
  Position from{};
  Position to{};
};

// The points that LOD distances are measured from, and how they moved since the last frame.
class Viewers {
 public:
  Viewers() = default;
  // A copy would point into the original.
  Viewers(Viewers&&) = default;
  Viewers& operator=(Viewers&&) = default;

  const ViewersByName& by_name() const { return viewers_; }
  std::uint64_t hash() const { return hash_; }

  void Set(const std::string& name, const ViewerState& state);
  void Remove(const std::string& name);
  std::size_t follower_count() const { return followers_.size(); }
  std::vector<std::string> FollowersOf(EntityId id) const;
  // Puts those that follow the entities from `first` to `last` at `position_of(id)`, and calls
  // `on_move(name)` for each that this moves.
  template <typename PositionOf, typename OnMove>
  void Follow(EntityId first, EntityId last, const PositionOf& position_of, const OnMove& on_move) {
    for (auto entry = followers_.lower_bound({first, ""});
         entry != followers_.end() && entry->first.first <= last; ++entry) {
      const auto& [id, name] = entry->first;
      const Position position = position_of(id);
      if (std::exchange(entry->second.viewer->position, position) != position) on_move(name);
    }
  }
  // Removes those whose time to live has run out, and returns them.
  ViewersByName Expire(Micros now);

  // Fills in the net movement of each viewer since the last call, and brings `positions` up to
  // date.
  void TakeMovements(std::vector<Movement>& movements);

  const std::vector<Position>& positions() const { return positions_; }

 private:
  struct Follower {
    ViewerState* viewer = nullptr;
    Position origin{};  // Unless `origins_` has one.
  };

  void NoteOrigin(const std::string& name, const ViewerState& viewer);

  ViewersByName viewers_;
  std::uint64_t hash_ = 0;
  std::set<std::pair<Micros, std::string>> expiries_;
  std::map<std::pair<EntityId, std::string>, Follower> followers_;
  std::map<std::string, Position> origins_;  // Of those that were set or removed.
  std::vector<Position> positions_;
};

// Finds how far a position is from the nearest of some points, such as viewers, up to a fixed
// reach. It is a grid over the two axes along which they are most spread out, since games differ on
// which way is up.
class PointGrid {
 public:
  void Build(std::span<const Position> points, double reach);

  std::uint32_t CellOf(const Position& position) const {
    return axes_[0].CellOf(position) * axes_[1].cells + axes_[1].CellOf(position);
  }
  bool IsInReach(std::uint32_t cell) const { return starts_[cell] != starts_[cell + 1]; }

  // Beyond the reach it may be too great.
  double LeastSquaredDistance(const Position& position, std::uint32_t cell) const {
    double least = kInfinity;
    for (std::uint32_t first = starts_[cell]; first < starts_[cell + 1]; first += kGroup) {
      for (std::uint32_t i = 0; i < kGroup; ++i)
        least = std::min(least, SquaredDistance(position, points_[members_[first + i]]));
    }
    return least;
  }

 private:
  // A cell's list is padded to whole groups, so that the loop over it is easy to predict.
  static constexpr std::uint32_t kGroup = 4;

  struct Axis {
    std::size_t index = 0;
    double low = 0;
    double cells_per_unit = 0;
    std::uint32_t cells = 1;

    // It never falls as the coordinate grows, whatever the rounding.
    std::uint32_t CellOf(const Position& position, double offset = 0) const {
      const double cell = (position[index] + offset - low) * cells_per_unit;
      return static_cast<std::uint32_t>(std::min(std::max(cell, 0.0), cells - 1.0));
    }

    // No more than the distance along this axis from a point to anything in a cell.
    double GapTo(std::uint32_t cell, const Position& point) const {
      const double own = (point[index] - low) * cells_per_unit;
      return std::max(std::abs(own - (cell + 0.5)) - 0.51, 0.0) / cells_per_unit;
    }
  };

  void ChooseAxes(std::span<const Position> points, double reach);

  std::array<Axis, 2> axes_;
  std::vector<std::uint32_t> starts_ = {0, 0};  // In `members_`, by cell, and then the end.
  std::vector<std::uint32_t> ends_;             // Only for Build.
  std::vector<std::uint32_t> members_;
  std::vector<Position> points_;  // The last is infinitely far, and pads the lists.
};

}  // namespace tickwell
