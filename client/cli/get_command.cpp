#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/world_reader.h"
#include "common/text.h"
#include "wire/values.h"

namespace tickwell::cli {
namespace {

std::set<std::string> AttributeNames(const v1::Entity& entity) {
  std::set<std::string> names;
  for (const auto& [name, value] : entity.attributes()) names.insert(name);
  return names;
}

std::string ListEffects(const v1::Entity& entity) {
  std::string names;
  for (const v1::ActiveEffect& effect : entity.effects())
    names += (names.empty() ? "" : " ") + effect.name();
  return names;
}

std::string ListHolding(const v1::Entity& entity) {
  std::string names;
  for (const v1::ThresholdState& threshold : entity.thresholds()) {
    if (threshold.holds()) names += (names.empty() ? "" : " ") + threshold.name();
  }
  return names;
}

// From `vx` to `arrives_at`.
void AddRouteCells(const v1::RouteState& route, std::vector<Cell>& row) {
  const v1::Position& velocity = route.velocity();
  row.insert(row.end(), {velocity.x(), velocity.y(), velocity.z(),
                         static_cast<std::uint64_t>(route.waypoints_size()),
                         route.has_arrives_at() ? Cell(route.arrives_at()) : Cell()});
}

// One row for each entity.
Table TabulateEntities(const v1::GetEntitiesResponse& reply) {
  std::set<std::string> names;
  for (const v1::Entity& entity : reply.entities()) {
    if (names.empty()) names = AttributeNames(entity);
  }
  Table table{
      {"id", "key", "entity_config", "lod", "x", "y", "z", "pending", "effects", "thresholds"}};
  table.columns.insert(table.columns.end(), names.begin(), names.end());
  table.columns.insert(table.columns.end(), {"vx", "vy", "vz", "waypoints", "arrives_at"});
  for (const v1::Entity& entity : reply.entities()) {
    const v1::Position& at = entity.position();
    std::vector<Cell> row = {
        entity.id(), entity.key(),     entity.entity_config(), NameOf(entity.lod()), at.x(), at.y(),
        at.z(),      entity.pending(), ListEffects(entity),    ListHolding(entity)};
    for (const std::string& name : names) {
      row.push_back(entity.attributes().contains(name) ? Cell(entity.attributes().at(name))
                                                       : Cell());
    }
    if (entity.has_route()) AddRouteCells(entity.route(), row);
    row.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

// One row for each attribute, with its rule.
Table TabulateAttributes(const v1::Entity& entity) {
  Table table{{"attribute", "value", "rate", "remainder"}};
  const auto& bases = entity.base_attributes();
  if (!bases.empty()) table.columns.emplace_back("base");
  const auto& rules = entity.regeneration().rules();
  for (const std::string& name : AttributeNames(entity)) {
    table.rows.push_back({name, entity.attributes().at(name)});
    const auto rule = std::ranges::find(rules, name, &v1::RuleState::target);
    if (rule != rules.end())
      table.rows.back().insert(table.rows.back().end(), {rule->rate(), rule->remainder()});
    // A stat has no rule.
    if (bases.contains(name))
      table.rows.back().insert(table.rows.back().end(), {Cell(), Cell(), bases.at(name)});
  }
  return table;
}

std::string DescribeInstance(const v1::ActiveEffect& instance) {
  return fmt::format(
      "effect {}{}: strength {:.7g}, {}{}{}", instance.name(),
      instance.source().empty() ? "" : " from " + Quoted(instance.source()), instance.strength(),
      instance.has_time_left() ? FormatDuration(instance.time_left()) + " left" : "until removed",
      instance.has_progress() ? ", " + FormatDuration(instance.progress()) + " toward a pulse" : "",
      instance.dormant() ? ", dormant" : "");
}

std::string FormatPoint(const v1::Position& point) {
  return fmt::format("{:.7g},{:.7g},{:.7g}", point.x(), point.y(), point.z());
}

std::string ListWaypoints(const v1::RouteState& route) {
  constexpr int kWaypointsForPeople = 8;
  std::string text;
  for (int i = 0; i < std::min(route.waypoints_size(), kWaypointsForPeople); ++i)
    text += (i > 0 ? " then " : "") + FormatPoint(route.waypoints(i));
  const int more = route.waypoints_size() - kWaypointsForPeople;
  return more > 0 ? fmt::format("{} and {} more", text, more) : text;
}

std::string DescribeEnd(const v1::RouteState& route) {
  if (route.has_arrives_at()) return "arrives at time " + FormatDuration(route.arrives_at());
  return route.loop() ? "loops" : "no arrival in sight";
}

// A line for its route, for each instance, and for each threshold that holds or is going to.
void PrintStates(const v1::Entity& entity) {
  if (entity.has_route()) {
    const v1::RouteState& route = entity.route();
    std::cout << fmt::format("route to {}; pace {:.7g}; velocity {}; {}\n", ListWaypoints(route),
                             route.pace(), FormatPoint(route.velocity()), DescribeEnd(route));
  }
  for (const v1::ActiveEffect& instance : entity.effects())
    std::cout << DescribeInstance(instance) << '\n';
  for (const v1::ThresholdState& threshold : entity.thresholds()) {
    if (threshold.has_flips_in()) {
      std::cout << fmt::format("{} {} {}\n", threshold.name(),
                               threshold.holds() ? "for another" : "in",
                               FormatDuration(threshold.flips_in()));
    } else if (threshold.holds()) {
      std::cout << threshold.name() << '\n';
    }
  }
}

std::string Describe(const v1::Entity& entity) {
  const bool is_inactive = entity.has_regeneration() && !entity.regeneration().active();
  return fmt::format(
      "{} {}{} at {}; lod {}{}; pending {}{}", Printable(entity.entity_config()), entity.id(),
      entity.key().empty() ? "" : " " + Quoted(entity.key()), FormatPoint(entity.position()),
      NameOf(entity.lod()),
      entity.pinned_lod() != v1::LOD_UNSPECIFIED ? ", pinned to " + NameOf(entity.pinned_lod())
                                                 : "",
      FormatDuration(entity.pending()), is_inactive ? "; regeneration is inactive" : "");
}

}  // namespace

Status Get(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request, context.NewRequestWithEntities<v1::GetEntitiesRequest>());
  request.set_projected(arguments.projected);
  TICKWELL_ASSIGN_OR_RETURN(WorldReader reader, WorldReader::Open(context));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, reader.GetEntities(request));
  PrintSkipped(reply.skipped());
  if (arguments.format == Format::kTable && reply.entities_size() == 1) {
    Print(arguments.format, reply, Describe(reply.entities(0)),
          TabulateAttributes(reply.entities(0)));
    PrintStates(reply.entities(0));
    if (wire::ToMicros(reply.entities(0).pending()) > 0 && !arguments.projected) {
      std::cout << fmt::format("(all {}as of its last update; --projected shows the present)\n",
                               reply.entities(0).has_route() ? "but its position and route " : "");
    }
  } else {
    Print(arguments.format, reply, "", TabulateEntities(reply));
  }
  return {};
}

}  // namespace tickwell::cli
