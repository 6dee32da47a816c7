#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tickwell/v1/area.pb.h"

namespace tickwell {

// Holds what is near a viewer, or near many, and works out its values and positions between
// messages. Threads may share it.
//
//   AreaMirror mirror;
//   std::jthread follower([&](const std::stop_token& stop) {
//     const auto apply = [&](const auto& message) { mirror.Apply(message); return true; };
//     Report(client.WatchArea(request, apply, stop));
//   });
//   std::optional<double> health = mirror.Value(id, "Health");
class AreaMirror {
 public:
  // Counts from the world's start.
  using WorldTime = std::chrono::microseconds;
  using Point = std::array<double, 3>;

  struct Effect {
    std::string name;
    double strength = 0;
    std::optional<WorldTime> time_left;  // Nothing if it lasts until it is removed.
    std::string source;
    bool dormant = false;
  };

  struct Entity {
    std::uint64_t id = 0;
    std::string entity_config;
    std::string key;
    Point position{};
    Point velocity{};                      // The change of each coordinate per second.
    std::map<std::string, double> values;  // By attribute.
    // Empty unless the area asks for them.
    std::vector<Effect> effects;
    std::vector<std::string> thresholds;  // Those that hold.

    // Fills in those two from a row that is `age` old.
    void TakeState(const v1::AreaState& state, WorldTime age = {});
  };

  // One row of a message's positions or velocities. An empty column stands for zeros.
  static Point PointAt(const v1::Positions& columns, int row);

  // Takes the messages of WatchArea or of WatchAreas in their order. An update shows when all of it
  // has come.
  void Apply(const v1::WatchAreaResponse& message);
  void Apply(const v1::WatchAreasResponse& message);

  // Of the last update. Nothing until the first has come.
  std::optional<v1::ResponseHeader> header() const;
  // The time of that update, and what a real-time world has added since it came. Under a manual
  // clock a step that changes no row sends nothing, so pass the time of its reply to the next
  // three.
  WorldTime Now() const;

  // Nothing if the entity is not in the area, or the attribute is not watched. A value that reaches
  // a bound overshoots it until the row which says so has come.
  std::optional<double> Value(std::uint64_t id, std::string_view attribute,
                              std::optional<WorldTime> time = std::nullopt) const;
  // Nothing if the entity is not in the area. A walker likewise overshoots a waypoint.
  std::optional<Point> PositionOf(std::uint64_t id,
                                  std::optional<WorldTime> time = std::nullopt) const;
  // All that are in the area, by id.
  std::vector<Entity> Entities(std::optional<WorldTime> time = std::nullopt) const;

  // For WatchAreas, where the functions above serve all of its areas together.
  std::vector<std::string> Viewers() const;
  // Those in one viewer's area, by id. Empty if the stream has no such viewer.
  std::vector<Entity> EntitiesNear(std::string_view viewer,
                                   std::optional<WorldTime> time = std::nullopt) const;
  std::vector<std::uint64_t> IdsNear(std::string_view viewer) const;

 private:
  struct Row {
    std::string entity_config;
    std::string key;
    Point position{};
    Point velocity{};
    WorldTime time{};
    std::vector<double> values;
    std::vector<double> rates;
    v1::AreaState state;

    double ValueAt(std::size_t column, WorldTime now) const;
    Point PositionAt(WorldTime now) const;
  };

  using ViewerUpdates = google::protobuf::RepeatedPtrField<v1::ViewerUpdate>;

  void Apply(const v1::WatchAreaResponse& entities, const ViewerUpdates& viewers);
  void TakeRows(const v1::WatchAreaResponse& message);
  void TakeViewers(const ViewerUpdates& viewers);
  Entity EntityAt(std::uint64_t id, const Row& row, WorldTime now) const;
  WorldTime EstimateNow() const;

  mutable std::mutex mutex_;
  std::vector<std::pair<v1::WatchAreaResponse, ViewerUpdates>> incomplete_;
  std::optional<v1::ResponseHeader> header_;
  std::chrono::steady_clock::time_point received_at_;
  double time_scale_ = 0;
  std::vector<std::string> attributes_;
  std::map<std::uint64_t, Row> rows_;
  std::map<std::string, std::vector<std::uint64_t>, std::less<>> ids_by_viewer_;
};

}  // namespace tickwell
