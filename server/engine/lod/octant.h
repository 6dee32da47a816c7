#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/units.h"

namespace tickwell {

// The region of one octree node. It is worked out on the way down, and not stored.
//
// An octant of the finest size divides its entities by the bits of their ids instead, so that a
// crowd on one spot still makes small leaves.
class Octant {
 public:
  static constexpr std::size_t kChildren = 8;

  // The cube around the origin that is `halvings` halvings larger than `finest_size`.
  static Octant Root(double finest_size, int halvings) {
    Octant root;
    root.halvings_left_ = halvings;
    const double half = std::ldexp(finest_size, halvings - 1);
    root.low_.fill(-half);
    root.high_.fill(half);
    return root;
  }

  bool Contains(const Position& point) const {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (point[axis] < low_[axis] || point[axis] >= high_[axis]) return false;
    }
    return true;
  }

  std::size_t ChildFor(EntityId id, const Position& point) const {
    if (halvings_left_ <= 0) return (ToNumber(id) >> (-3 * halvings_left_)) % kChildren;
    std::size_t child = 0;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      child |= (point[axis] >= Middle(axis) ? std::size_t{1} : 0) << axis;
    }
    return child;
  }

  Octant Child(std::size_t child) const {
    Octant octant = *this;
    if (octant.halvings_left_-- <= 0) return octant;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const bool upper = ((child >> axis) & 1) != 0;
      octant.low_[axis] = upper ? Middle(axis) : low_[axis];
      octant.high_[axis] = upper ? high_[axis] : Middle(axis);
    }
    return octant;
  }

  // Bounds on SquaredDistance from `point` to anything inside. They need no safety margin: they are
  // worked out with the same operations, and rounding never reverses an order.
  double LeastSquaredDistance(const Position& point) const {
    Position nearest;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      nearest[axis] = std::min(std::max(point[axis], low_[axis]), high_[axis]);
    }
    return SquaredDistance(nearest, point);
  }

  double GreatestSquaredDistance(const Position& point) const {
    Position gaps;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      gaps[axis] = std::max(point[axis] - low_[axis], high_[axis] - point[axis]);
    }
    return SquaredDistance(gaps, {});
  }

 private:
  double Middle(std::size_t axis) const { return (low_[axis] + high_[axis]) / 2; }

  Position low_{};
  Position high_{};
  int halvings_left_ =
      0;  // Goes on below 0, and then counts the digits of the id that are used up.
};

}  // namespace tickwell
