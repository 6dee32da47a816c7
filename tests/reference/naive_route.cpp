// Walking, for one entity.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "reference/naive_entity.h"

namespace tickwell::reference {

double NaiveRoute::DistanceAfter(Micros more) const {
  return NaiveSum(start, pace * (static_cast<double>(walked + more) / 1e6));
}

Position NaiveRoute::PositionAfter(Micros more) const {
  double s = DistanceAfter(more);
  if (loops && s >= lengths.back())
    s = lengths[1] + std::fmod(s - lengths[1], lengths.back() - lengths[1]);
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (s >= lengths[i]) continue;
    Position position = points[i - 1];
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const double share = (s - lengths[i - 1]) / (lengths[i] - lengths[i - 1]);
      position[axis] = NaiveSum(position[axis], (points[i][axis] - position[axis]) * share) + 0.0;
    }
    return position;
  }
  return points.back();
}

Position NaiveEntity::PositionAt(Micros now) const {
  return route ? route->PositionAfter(now - updated_at) : position;
}

void NaiveEntity::Stop(Micros now) {
  position = PositionAt(now);
  route.reset();
}

void NaiveEntity::Walk(const RouteSpec& spec, std::size_t row, std::vector<NaiveEvent>& events) {
  Stop(updated_at);
  if (spec.waypoints.empty()) return;
  NaiveRoute made{.points = {position}, .lengths = {0}};
  const auto add = [&](Position point) {
    made.lengths.push_back(made.lengths.back() +
                           std::sqrt(SquaredDistance(point, made.points.back())));
    made.points.push_back(point);
  };
  for (const PositionColumns& columns : spec.waypoints) {
    Position point = made.points.back();
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (!columns[axis].empty())
        point[axis] = (spec.relative ? position[axis] : 0) + At(columns[axis], row);
    }
    add(point);
  }
  add(made.points[1]);
  made.loops = spec.loop && made.lengths.back() - made.lengths[1] != 0;
  if (!made.loops) {
    made.points.pop_back();
    made.lengths.pop_back();
  }
  if (!spec.speeds.empty()) made.speed = At(spec.speeds, row);
  route = made;
  FollowSpeed();
  ArriveIfThere(events);
}

void NaiveEntity::FollowSpeed() {
  if (!route) return;
  const auto& [speed, attribute] = *config->movement;
  const double pace =
      std::max(0.0, route->speed.value_or(speed) * (attribute.empty() ? 1 : values.at(attribute)));
  if (pace == route->pace) return;
  route->start = route->DistanceAfter(0);
  route->walked = 0;
  route->pace = pace;
}

// kNever unless it comes by `until`.
Micros NaiveEntity::Arrival(Micros until) const {
  const auto is_there = [&](Micros time) {
    return route->DistanceAfter(time - updated_at) >= route->lengths.back();
  };
  if (!route || route->loops || !is_there(until)) return kNever;
  for (Micros on_the_way = updated_at; until - on_the_way > 1;) {
    const Micros middle = on_the_way + (until - on_the_way) / 2;
    (is_there(middle) ? until : on_the_way) = middle;
  }
  return until;
}

void NaiveEntity::ArriveIfThere(std::vector<NaiveEvent>& events) {
  if (!route || route->loops || route->DistanceAfter(0) < route->lengths.back()) return;
  position = route->points.back();
  route.reset();
  events.push_back({.id = id, .value = position[0], .time = updated_at});
}

}  // namespace tickwell::reference
