#pragma once

#include <algorithm>
#include <array>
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
  const ViewersByName& by_name() const { return viewers_; }
  std::uint64_t hash() const { return hash_; }

  void Set(const std::string& name, const ViewerState& state);
  void Remove(const std::string& name);
  // The names of those that follow an entity, by its id.
  using Followers = std::set<std::pair<EntityId, std::string>>;
  const Followers& followers() const { return followers_; }
  std::vector<std::string> FollowersOf(EntityId id) const;
  // For one that follows an entity. Returns whether that has moved it.
  bool Follow(const std::string& name, const Position& position);
  // Removes those whose time to live has run out, and returns them.
  ViewersByName Expire(Micros now);

  // Fills in the net movement of each viewer since the last call, and brings `positions` up to
  // date.
  void TakeMovements(std::vector<Movement>& movements);

  const std::vector<Position>& positions() const { return positions_; }

 private:
  ViewersByName viewers_;
  std::uint64_t hash_ = 0;
  std::set<std::pair<Micros, std::string>> expiries_;
  Followers followers_;
  std::map<std::string, Position> origins_;  // Of those that changed.
  std::vector<Position> positions_;
};

// Says which of some points, such as viewers, may be within a fixed reach of a position. It is a
// grid over the two axes along which they are most spread out, since games differ on which way is
// up.
class PointGrid {
 public:
  void Build(std::span<const Position> points, double reach);

  // Their indexes in `points`.
  std::span<const std::uint32_t> Near(const Position& position) const {
    const std::size_t cell = axes_[0].CellOf(position) * axes_[1].cells + axes_[1].CellOf(position);
    return {members_.data() + starts_[cell], members_.data() + starts_[cell + 1]};
  }

 private:
  struct Axis {
    std::size_t index = 0;
    double low = 0;
    double cells_per_unit = 0;
    std::size_t cells = 1;

    // It never falls as the coordinate grows, whatever the rounding.
    std::size_t CellOf(const Position& position, double offset = 0) const {
      const double cell = (position[index] + offset - low) * cells_per_unit;
      return static_cast<std::size_t>(
          static_cast<int>(std::clamp(cell, 0.0, static_cast<double>(cells - 1))));
    }
  };

  void ChooseAxes(std::span<const Position> points, double reach);

  std::array<Axis, 2> axes_;
  std::vector<std::uint32_t> starts_ = {0, 0};  // In `members_`, by cell, and then the end.
  std::vector<std::uint32_t> members_;
};

}  // namespace tickwell
