// Where something is and how it moves, as a straight line, and when two such lines come to be some
// distance apart.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/entity/route.h"
#include "engine/storage/entity_store.h"
#include "engine/types.h"

namespace tickwell {

struct Motion {
  Position position{};  // At `start`, and exact.
  Position velocity{};  // Per second.
  Micros start = 0;
  Micros end = kNever;  // It may leave the line then.
  double error = 0;     // How far rounding can put it off the line. 0 if it stands.

  bool operator==(const Motion& other) const = default;

  Position At(Micros time) const {
    const double seconds = static_cast<double>(time - start) * 1e-6;
    return {position[0] + velocity[0] * seconds, position[1] + velocity[1] * seconds,
            position[2] + velocity[2] * seconds};
  }
};

inline Motion MotionOf(const EntityStore& entities, Place place, Micros now) {
  const Route* route = place.route();
  if (route == nullptr || route->pace == 0 || IsFrozen(entities.CohortAt(place)))
    return {entities.PositionAt(place, now)};
  const Walker walker(place.position(), *route);
  const auto [position, velocity, next_turn] = walker.CourseAt(now);
  return {position, velocity, now, next_turn, walker.ErrorAt(std::min(next_turn, kMaxTime))};
}

// How one entity stands to the edge of a sphere around another, if both keep to their lines.
class Approach {
 public:
  // The entity's motion must start now, unless it stands.
  Approach(const Motion& entity, const Motion& center, double radius, Micros now)
      : now_(now), radius_(radius) {
    const Position from = center.At(now);
    distance2_ = SquaredDistance(entity.position, from);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const double speed = entity.velocity[axis] - center.velocity[axis];
      speed2_ += speed * speed;
      parting_ += speed * (entity.position[axis] - from[axis]);
    }
    const double error = entity.error + center.error;
    // The roots below lose half of their digits where a line only grazes the sphere.
    if (error > 0) tolerance_ = error + 1e-6 * (radius + std::sqrt(distance2_));
  }

  // Neither holds where only exact positions can tell.
  bool IsSurelyInside() const {
    return radius_ >= tolerance_ && distance2_ <= Square(radius_ - tolerance_);
  }
  bool IsSurelyOutside() const { return distance2_ > Square(radius_ + tolerance_); }

  // It stays on its side of the edge until then.
  Micros NextCrossing() const {
    const bool is_inside = IsSurelyInside();
    if (!is_inside && !IsSurelyOutside()) return now_;
    if (speed2_ == 0 || (!is_inside && parting_ >= 0)) return kNever;
    const double edge = is_inside ? radius_ - tolerance_ : radius_ + tolerance_;
    const double discriminant = parting_ * parting_ - speed2_ * (distance2_ - edge * edge);
    if (discriminant < 0) return kNever;
    const double root = is_inside ? std::sqrt(discriminant) : -std::sqrt(discriminant);
    const double wait = (root - parting_) / speed2_ * kSecond;
    return wait > kMaxTime ? kNever : now_ + static_cast<Micros>(std::max(wait, 0.0));
  }

 private:
  static double Square(double number) { return number * number; }

  Micros now_;
  double radius_;
  double distance2_ = 0;
  double speed2_ = 0;
  double parting_ = 0;  // The distance times the speed at which it grows.
  double tolerance_ = 0;
};

}  // namespace tickwell
