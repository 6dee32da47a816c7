// Walking as an ECS user would write it: a velocity and a countdown beside each position, and the
// waypoints apart, since they are needed only at a turn.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bench/peers/systems.h"
#include "bench/workloads.h"
#include "engine/commands.h"
#include "engine/types.h"

namespace tickwell::bench {

class Walkers {
 public:
  explicit Walkers(const Workload& workload)
      : legs_(workload.walkers()),
        routes_(legs_.size()),
        patrols_(workload.walking == Walking::kPatrol) {}

  template <typename Storage>
  void Send(Storage& storage, const WalkCommand& command) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t row = 0; row < command.ids.size(); ++row) {
      if (row + kAhead < command.ids.size()) {
        __builtin_prefetch(&storage.PositionOf(command.ids[row + kAhead]));
        __builtin_prefetch(&legs_[storage.IndexOf(command.ids[row + kAhead])]);
        __builtin_prefetch(&routes_[storage.IndexOf(command.ids[row + kAhead])]);
      }
      const Position& at = storage.PositionOf(command.ids[row]);
      const std::size_t index = storage.IndexOf(command.ids[row]);
      Route& route = routes_[index] = {};
      for (std::size_t i = 0; const PositionColumns& offsets : command.route.waypoints)
        route.points[i++] = {at[0] + offsets[0][row], at[1] + offsets[1][row]};
      legs_[index] = LegTo(at, route.points[0]);
    }
  }

  void Advance(const Block& block, Micros delta) {
    if (block.first >= legs_.size()) return;
    const std::size_t count = std::min(block.size, legs_.size() - block.first);
    const double seconds = static_cast<double>(delta) / kSecond;
    Leg* __restrict legs = &legs_[block.first];
    Position* __restrict positions = block.position;
    for (std::size_t i = 0; i < count; ++i) {
      positions[i][0] += legs[i].vx * seconds;
      positions[i][1] += legs[i].vy * seconds;
      legs[i].seconds_left -= seconds;
      while (legs[i].seconds_left < 0) [[unlikely]]
        Turn(positions[i], legs[i], routes_[block.first + i]);
    }
  }

 private:
  using Point = std::array<double, 2>;
  struct Leg {
    double vx = 0;
    double vy = 0;
    double seconds_left = 1e30;
  };
  struct Route {
    std::array<Point, 4> points{};
    std::size_t next = 0;
  };

  static Leg LegTo(const Position& from, const Point& to) {
    const double seconds = std::sqrt(SquaredDistance(from, {to[0], to[1]})) / kPace;
    return {(to[0] - from[0]) / seconds, (to[1] - from[1]) / seconds, seconds};
  }

  void Turn(Position& position, Leg& leg, Route& route) const {
    const double late = -leg.seconds_left;
    position = {route.points[route.next][0], route.points[route.next][1]};
    route.next = (route.next + 1) % route.points.size();
    leg = patrols_ ? LegTo(position, route.points[route.next]) : Leg();
    position[0] += leg.vx * late;
    position[1] += leg.vy * late;
    leg.seconds_left -= late;
  }

  std::vector<Leg> legs_;
  std::vector<Route> routes_;
  bool patrols_;
};

}  // namespace tickwell::bench
