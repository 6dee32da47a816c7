#include "engine/entity/route.h"

#include <algorithm>
#include <cmath>

#include "engine/base/prefetch.h"
#include "engine/rules/rule.h"
#include "engine/rules/semantics.h"

namespace tickwell {
namespace {

Waypoint WaypointAfter(const Waypoint& before, const Position& position) {
  return {position, before.distance + std::sqrt(SquaredDistance(position, before.position))};
}

// How much of a leg comes before it leaves the box less its `margin`. Nothing if it ends inside.
std::optional<double> ShareInside(const Box& box, double margin, const Position& from,
                                  const Position& to) {
  std::optional<double> share;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const double side =
        std::min(std::max(to[axis], box.low[axis] + margin), box.high[axis] - margin);
    if (side == to[axis]) continue;
    const double step = to[axis] - from[axis];
    share = std::min(share.value_or(1), step != 0 ? (side - from[axis]) / step : 0);
  }
  return share ? std::optional(std::max(*share, 0.0)) : std::nullopt;
}

}  // namespace

Route::Route(const Position& origin, std::span<const Position> waypoints, bool loop,
             std::optional<double> speed)
    : speed_(WithoutNegativeZero(speed.value_or(-1))), waypoints_(waypoints.front()) {
  if (waypoints.size() == 1) return;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): this is how to get the count and the array at once.
  const auto path = std::make_shared<Waypoint[]>(waypoints.size() + 1);
  const std::span<Waypoint> points(path.get(), waypoints.size() + 1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = WaypointAfter(i > 0 ? points[i - 1] : Waypoint{origin},
                              waypoints[i < waypoints.size() ? i : 0]);
  }
  const bool loops = loop && points.back().distance != points.front().distance;
  waypoints_ = Path{path, static_cast<std::uint32_t>(waypoints.size() + (loops ? 1 : 0)), loops};
}

double Route::PaceOn(const Archetype& archetype, ConstRow row) const {
  const auto& [default_speed, attribute] = *archetype.movement;
  const double factor = attribute ? row.attribute(*attribute) : 1;
  return WithoutNegativeZero(std::max(speed().value_or(default_speed) * factor, 0.0));
}

void Route::SetPace(double new_pace, Micros now) {
  start = run().ValueAt(now);
  anchor = now;
  pace = new_pace;
}

// The variant's own comparison is taken for one that can throw, which a destructor must not call.
bool Route::operator==(const Route& other) const {
  const auto are_same = [](const auto* a, const auto* b) {
    return a != nullptr && b != nullptr && *a == *b;
  };
  return start == other.start && anchor == other.anchor && pace == other.pace &&
         speed_ == other.speed_ &&
         (are_same(std::get_if<Path>(&waypoints_), std::get_if<Path>(&other.waypoints_)) ||
          are_same(std::get_if<Position>(&waypoints_), std::get_if<Position>(&other.waypoints_)));
}

std::size_t Route::bytes() const {
  const Path* path = std::get_if<Path>(&waypoints_);
  return path != nullptr ? BytesFor(path->size - (path->loops ? 1 : 0)) : 0;
}

std::size_t Route::BytesFor(std::size_t waypoints) {
  constexpr std::size_t kOverhead = 48;
  return waypoints > 1 ? kOverhead + (waypoints + 1) * sizeof(Waypoint) : 0;
}

void Route::PrefetchWaypoints() const {
  const Path* path = std::get_if<Path>(&waypoints_);
  if (path == nullptr) return;
  // These cover a loop of four.
  for (const std::size_t offset : {0U, 64U, 128U, 159U})
    PrefetchPast(path->waypoints.get(), offset);
}

Walker::Walker(const Position& origin, const Route& route) : origin_(origin), route_(route) {
  if (const auto* path = std::get_if<Route::Path>(&route.waypoints_)) {
    waypoints_ = {path->waypoints.get(), path->size};
    loops_ = path->loops;
  } else {
    only_ = WaypointAfter({origin}, *std::get_if<Position>(&route.waypoints_));
  }
}

std::vector<Position> Walker::WaypointsFrom(std::size_t first) const {
  const std::size_t count = waypoints_.size() - (loops_ ? 1 : 0);
  std::vector<Position> positions;
  for (std::size_t i = first; i < (loops_ ? first + count : count); ++i)
    positions.push_back(waypoints_[i % count].position);
  return positions;
}

Walker::Progress Walker::ProgressAt(Micros time) const {
  double distance = route_.run().ValueAt(time);
  if (loops_ && distance >= length()) {
    const double first = waypoints_.front().distance;
    distance = first + std::fmod(distance - first, length() - first);
  }
  const auto next = std::ranges::upper_bound(waypoints_, distance, {}, &Waypoint::distance);
  return {distance, static_cast<std::size_t>(next - waypoints_.begin())};
}

Position Walker::PositionAt(Micros time) const { return PositionAt(ProgressAt(time)); }

// The order of the operations is part of the result.
inline Position Walker::PositionAt(Progress progress) const {
  const auto [distance, next] = progress;
  const Waypoint from = Before(next);
  if (next == waypoints_.size()) return from.position;
  const Waypoint& to = waypoints_[next];
  const double share = (distance - from.distance) / (to.distance - from.distance);
  Position position;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const double step = (to.position[axis] - from.position[axis]) * share;
    position[axis] = Bounds().Clamp(Sum(from.position[axis], step, Semantics().tidy_below));
  }
  return position;
}

Walker::Course Walker::CourseAt(Micros time) const {
  const auto [distance, next] = ProgressAt(time);
  const double left = next < waypoints_.size() ? waypoints_[next].distance - distance : 0;
  Course course{PositionAt({distance, next}), {}, std::max(TimeAfter(left, time), time + 1)};
  if (next == waypoints_.size()) return course;
  const Waypoint from = Before(next);
  const Waypoint& to = waypoints_[next];
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const double step = to.position[axis] - from.position[axis];
    course.velocity[axis] = WithoutNegativeZero(step * route_.pace / (to.distance - from.distance));
  }
  return course;
}

Micros Walker::Arrival(Micros time) const {
  if (loops_) return kNever;
  const Run run = route_.run();
  return run.ValueAt(time) >= length() ? time : run.NextFlip({Relation::kAtLeast, length()}, time);
}

Walker::Stay Walker::StayWithin(double distance, Micros time) const {
  const double covered = RoughDistanceAt(time);
  const double first = waypoints_.front().distance;
  const double error = ErrorAt(time);
  const double range = error + (loops_ ? std::max(first - covered, 0.0) + (length() - first) / 2
                                       : length() - covered);
  if (range <= distance) return {kNever, range};
  return {TimeAfter(distance * 0.999 - error, time), distance};
}

// A box is convex, so a leg that starts in it leaves only if it ends outside.
Micros Walker::StayInside(const Box& box, Micros time) const {
  const double error = ErrorAt(time);
  auto [distance, next] = ProgressAt(time);
  for (std::size_t legs = 0; legs < waypoints_.size(); ++legs, ++next) {
    if (next == waypoints_.size()) {
      if (!loops_) break;
      next = 1;
      distance -= length() - waypoints_.front().distance;
    }
    const Waypoint from = Before(next);
    const Waypoint& to = waypoints_[next];
    if (const auto share = ShareInside(box, error, from.position, to.position)) {
      const double exit = std::lerp(from.distance, to.distance, *share);
      return TimeAfter((exit - distance) * 0.999 - error, time);
    }
  }
  return kNever;
}

double Walker::ErrorAt(Micros time) const {
  const double extent = std::abs(origin_[0]) + std::abs(origin_[1]) + std::abs(origin_[2]);
  // The last term is for legs whose squared length underflows.
  return 1e-12 * (extent + length() + (loops_ ? RoughDistanceAt(time) : 0)) + 1e-150;
}

// Rounded down.
Micros Walker::TimeAfter(double distance, Micros time) const {
  if (route_.pace == 0) return kNever;
  const double wait = std::max(distance, 0.0) / route_.pace * kSecond;
  return wait > kMaxTime ? kNever : time + static_cast<Micros>(wait);
}

}  // namespace tickwell
