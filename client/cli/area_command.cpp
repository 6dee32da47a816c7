#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/output.h"
#include "tickwell/area_mirror.h"
#include "wire/values.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

Result<v1::WatchAreaRequest> MakeAreaRequest(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::WatchAreaRequest>();
  request.set_viewer(arguments.name);
  TICKWELL_ASSIGN_OR_RETURN(const double radius,
                            ForOption("--radius", worldfile::ParseNumber(arguments.radius)));
  request.set_radius(radius);
  if (!arguments.leave_radius.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        const double leave_radius,
        ForOption("--leave-radius", worldfile::ParseNumber(arguments.leave_radius)));
    request.set_leave_radius(leave_radius);
  }
  request.set_with_effects(arguments.with_effects);
  request.set_with_thresholds(arguments.with_thresholds);
  request.mutable_entity_configs()->Add(arguments.entity_configs.begin(),
                                        arguments.entity_configs.end());
  request.mutable_attributes()->Add(arguments.attributes.begin(), arguments.attributes.end());
  if (!arguments.duration.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        *request.mutable_interval(),
        ForOption("--interval", worldfile::ParseDuration(arguments.duration)));
  }
  if (arguments.shows_everyone) {
    if (!request.has_interval()) request.mutable_interval()->set_seconds(1);
    // A straight walk sends no row, so messages without any must bring the time. The server raises
    // this to the interval.
    constexpr Micros kLeastProgressInterval = 10'000;
    *request.mutable_progress_interval() = wire::ToDuration(kLeastProgressInterval);
  }
  return request;
}

// A row for each attribute, effect and threshold of each entity, so that the columns stay the same
// throughout a stream.
class AreaTable {
 public:
  explicit AreaTable(const v1::ResponseHeader& header = {}) : time_(header.time()) {}

  // `cells` start at `id`. The velocity is left empty for an entity that stands.
  void AddRow(std::vector<Cell> cells, const AreaMirror::Point& velocity = {}) {
    cells.insert(cells.begin(), time_);
    cells.resize(table.columns.size());
    if (velocity != AreaMirror::Point{})
      std::ranges::copy(velocity, cells.end() - std::ssize(velocity));
    table.rows.push_back(std::move(cells));
  }

  // Each of `attributes` has the cells from `attribute` on.
  void AddEntity(const char* change, const AreaMirror::Entity& entity,
                 std::vector<std::vector<Cell>> attributes) {
    for (const AreaMirror::Effect& effect : entity.effects)
      attributes.push_back(
          {(effect.dormant ? "dormant:" : "effect:") + effect.name, effect.strength});
    for (const std::string& threshold : entity.thresholds)
      attributes.push_back({"threshold:" + threshold});
    if (attributes.empty()) attributes.emplace_back();
    const auto [x, y, z] = entity.position;
    for (std::vector<Cell>& cells : attributes) {
      cells.insert(cells.begin(), {entity.id, change, entity.key, entity.entity_config, x, y, z});
      AddRow(std::move(cells), entity.velocity);
    }
  }

  Table table{{"time", "id", "change", "key", "entity_config", "x", "y", "z", "attribute", "value",
               "rate", "vx", "vy", "vz"}};

 private:
  google::protobuf::Duration time_;
};

Table TabulateChanges(const v1::WatchAreaResponse& message, bool is_first) {
  AreaTable area(message.header());
  // After a lost connection everyone enters again, and those who left meanwhile are not named.
  if (message.reset() && !is_first) area.AddRow({Cell(), "reset"});
  for (const std::uint64_t id : message.left()) area.AddRow({id, "left"});
  std::map<std::uint64_t, v1::Arrival> entered;
  for (const v1::Arrival& arrival : message.entered()) entered[arrival.id()] = arrival;
  for (int i = 0; i < message.ids_size(); ++i) {
    const char* change = entered.contains(message.ids(i)) ? "entered" : "changed";
    const v1::Arrival& arrival = entered[message.ids(i)];
    std::vector<std::vector<Cell>> attributes;
    attributes.reserve(static_cast<std::size_t>(message.columns_size()));
    for (int column = 0; column < message.columns_size(); ++column) {
      attributes.push_back({message.columns(column).attribute(), message.columns(column).values(i),
                            message.rates(column).values(i)});
    }
    AreaMirror::Entity entity{message.ids(i), arrival.entity_config(), arrival.key(),
                              AreaMirror::PointAt(message.positions(), i),
                              AreaMirror::PointAt(message.velocities(), i)};
    if (!message.states().empty()) entity.TakeState(message.states(i));
    area.AddEntity(change, entity, std::move(attributes));
  }
  return area.table;
}

// Has no rows until an update is complete, or if the world is as it was at the one before.
Table TabulateEveryone(const v1::WatchAreaResponse& message, AreaMirror& mirror) {
  const std::optional<v1::ResponseHeader> before = mirror.header();
  mirror.Apply(message);
  const v1::ResponseHeader& now = message.header();
  const bool is_repeat = before && !message.reset() && before->sequence() == now.sequence() &&
                         before->tick() == now.tick();
  AreaTable area(now);
  if (!message.complete() || is_repeat) return area.table;
  for (const auto& entity : mirror.Entities(AreaMirror::WorldTime(wire::ToMicros(now.time())))) {
    std::vector<std::vector<Cell>> attributes;
    attributes.reserve(entity.values.size());
    for (const auto& [name, value] : entity.values) attributes.push_back({name, value});
    area.AddEntity("present", entity, std::move(attributes));
  }
  return area.table;
}

}  // namespace

Status WatchArea(const Context& context) {
  const Format format = context.arguments.format;
  const bool shows_everyone = context.arguments.shows_everyone;
  if (shows_everyone && format == Format::kJson)
    return InvalidArgument("--everyone: --json prints the server's messages; use --csv");
  TICKWELL_ASSIGN_OR_RETURN(const v1::WatchAreaRequest request, MakeAreaRequest(context));
  TICKWELL_ASSIGN_OR_RETURN(std::size_t updates_left, ParseStreamLimit(context.arguments.count));
  if (format == Format::kCsv) PrintCsvHeader(AreaTable().table, std::cout);
  AreaMirror mirror;
  bool is_first = true;
  return context.client.WatchArea(request, [&](const v1::WatchAreaResponse& message) {
    const Table table = shows_everyone ? TabulateEveryone(message, mirror)
                                       : TabulateChanges(message, std::exchange(is_first, false));
    if (format == Format::kJson) {
      PrintJsonLine(message);
    } else if (format == Format::kCsv) {
      PrintCsvRows(table, std::cout);
    } else {
      const bool is_empty = message.reset() && message.complete() && table.rows.empty();
      Print(format, message, is_empty ? "nobody is near" : "", table);
    }
    if (message.complete() && (message.reset() || !table.rows.empty())) --updates_left;
    return std::cout.flush().good() && updates_left > 0;
  });
}

}  // namespace tickwell::cli
