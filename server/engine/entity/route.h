// Walking. The distance that an entity has covered is a run, as a rule's value is, and its position
// is worked out from that when someone reads it. So time changes nothing that is stored.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "engine/base/row.h"
#include "engine/entity/entity_view.h"
#include "engine/rules/archetype.h"
#include "engine/types.h"

namespace tickwell {

struct Waypoint {
  Position position{};
  double distance = 0;  // Along the route, from its origin.

  bool operator==(const Waypoint& other) const = default;
};

struct Box {
  Position low{};
  Position high{};

  Box Grown(double margin) const {
    return {{low[0] - margin, low[1] - margin, low[2] - margin},
            {high[0] + margin, high[1] + margin, high[2] + margin}};
  }

  // The distance from a point inside it to its nearest side.
  double RoomAt(const Position& point) const {
    double room = kInfinity;
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      room = std::min({room, point[axis] - low[axis], high[axis] - point[axis]});
    return room;
  }
};

// A route but for its origin, which is the entity's stored position. It is one cache line, and one
// with a single waypoint needs no more. A Walker reads it.
class Route {
 public:
  // One that has ended.
  Route() = default;
  // It needs a waypoint. SetPace must follow.
  Route(const Position& origin, std::span<const Position> waypoints, bool loop,
        std::optional<double> speed);

  bool is_active() const { return anchor != kNever; }
  // None stands for the trait's.
  std::optional<double> speed() const { return speed_ >= 0 ? std::optional(speed_) : std::nullopt; }
  // The pace that it should have on an entity with these cells.
  double PaceOn(const Archetype& archetype, ConstRow row) const;
  // Starts a new run of the distance.
  void SetPace(double new_pace, Micros now);
  Run run() const { return {start, pace, anchor}; }

  // The memory that it takes beside its own.
  std::size_t bytes() const;
  static std::size_t BytesFor(std::size_t waypoints);
  void PrefetchWaypoints() const;

  // Waypoints that are not shared count as different.
  bool operator==(const Route& other) const;

  double start = 0;        // The distance that it had covered at the anchor.
  Micros anchor = kNever;  // Setting it to kNever ends the route.
  double pace = 0;

 private:
  friend class Walker;

  // Never changed, so that copies of an entity can share it. A loop ends with its first point
  // again.
  struct Path {
    std::shared_ptr<const Waypoint[]> waypoints;  // NOLINT(modernize-avoid-c-arrays)
    std::uint32_t size = 0;
    bool loops = false;

    bool operator==(const Path& other) const = default;
  };

  double speed_ = -1;
  std::variant<Position, Path> waypoints_;
};
static_assert(sizeof(Route) == 64);

// Reads an active route. Its times are the entity's, which stand still while that is frozen.
class Walker {
 public:
  Walker(const Position& origin, const Route& route);
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;

  bool loops() const { return loops_; }
  // A loop ends with its first point again.
  std::span<const Waypoint> waypoints() const { return waypoints_; }
  // As they were given, from the one with this index on. Of a loop, those before it follow.
  std::vector<Position> WaypointsFrom(std::size_t first) const;

  Position PositionAt(Micros time) const;
  struct Course {
    Position position{};
    Position velocity{};        // Per second.
    Micros next_turn = kNever;  // Later than the time asked for, and no later than the turn.
  };
  Course CourseAt(Micros time) const;
  std::size_t NextWaypointAt(Micros time) const { return ProgressAt(time).next; }
  // The first microsecond from `time` on at which it has covered its length, or kNever.
  Micros Arrival(Micros time) const;

  // How long it is sure to stay within some distance of where it is at one time.
  struct Stay {
    Micros until = kNever;
    double distance = 0;  // Less than was asked for, if it never gets that far.
  };
  Stay StayWithin(double distance, Micros time) const;
  // Until when it is sure to stay in a box that it is in at `time`.
  Micros StayInside(const Box& box, Micros time) const;
  // More than rounding can put it off its line.
  double ErrorAt(Micros time) const;

 private:
  struct Progress {
    double distance = 0;   // Within one lap, if it loops.
    std::size_t next = 0;  // The waypoint that it is heading for, or the end if there is none.
  };

  Progress ProgressAt(Micros time) const;
  Position PositionAt(Progress progress) const;
  Waypoint Before(std::size_t index) const {
    return index > 0 ? waypoints_[index - 1] : Waypoint{origin_};
  }
  double RoughDistanceAt(Micros time) const {
    return route_.start + route_.pace * static_cast<double>(time - route_.anchor) * 1e-6;
  }
  double length() const { return waypoints_.back().distance; }
  Micros TimeAfter(double distance, Micros time) const;

  const Position& origin_;
  const Route& route_;
  Waypoint only_;
  std::span<const Waypoint> waypoints_{&only_, 1};
  bool loops_ = false;
};

}  // namespace tickwell
