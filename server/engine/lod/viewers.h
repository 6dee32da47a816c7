#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/simd/kernels.h"
#include "engine/units.h"

namespace tickwell {

// Where a viewer comes from when it is added, and goes when it is removed.
inline constexpr Position kNowhere = {kInfinity, kInfinity, kInfinity};

// The points that LOD distances are measured from, and how they moved since the last frame.
class Viewers {
 public:
  using ByName = std::map<std::string, Position, std::less<>>;

  const ByName& by_name() const { return positions_; }

  void Set(const std::string& name, const Position& position);
  void Remove(const std::string& name);

  // Fills in the net movement of each viewer since the last call, and readies the two calls below.
  void TakeMovements(std::vector<simd::Movement>& movements);

  const std::vector<Position>& positions() const { return sorted_; }

  // The least squared distance to any viewer, or `limit2` if that is less.
  double NearestSquaredDistance(const Position& point, double limit2) const;

 private:
  void Sort();

  ByName positions_;
  ByName origins_;  // Of those that changed.
  std::vector<Position> sorted_;
  std::size_t sort_axis_ = 0;
};

}  // namespace tickwell
