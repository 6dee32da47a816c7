#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iostream>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/event_table.h"
#include "cli/files.h"
#include "cli/local_world.h"
#include "cli/output.h"
#include "cli/plot.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/engine.h"
#include "wire/values.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

constexpr std::uint32_t kDefaultSteps = 60;

// Where it can, a number that ends the last step right at the end of the span.
std::uint32_t DefaultStepsIn(Micros span) {
  for (std::uint32_t steps = kDefaultSteps; steps < 2 * kDefaultSteps; ++steps) {
    if (span % steps == 0) return steps;
  }
  return kDefaultSteps;
}

Status ParseSteps(const Arguments& arguments, v1::ForecastRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(std::uint32_t steps, ParseCount("--steps", arguments.count));
  if (!arguments.delta.empty()) {
    request.set_steps(arguments.count.empty() ? kDefaultSteps : steps);
    TICKWELL_ASSIGN_OR_RETURN(*request.mutable_step(),
                              ForOption("--step", worldfile::ParseDuration(arguments.delta)));
    return {};
  }
  const std::string text = arguments.duration.empty() ? "1m" : arguments.duration;
  TICKWELL_ASSIGN_OR_RETURN(const auto duration,
                            ForOption("--for", worldfile::ParseDuration(text)));
  const Micros span = wire::ToMicros(duration);
  if (span <= 0) return InvalidArgument("--for: give a time above 0");
  if (arguments.count.empty()) steps = DefaultStepsIn(span);
  request.set_steps(steps);
  *request.mutable_step() = wire::ToDuration((span + steps - 1) / steps);
  return {};
}

// A key that no entity has stands for a new entity of that entity config, which takes it as its
// key.
Status SpawnThoseNamed(LocalWorld& local, const v1::ForecastRequest& request) {
  for (const std::string& key : request.keys()) {
    if (local.state().world.FindKey(key)) continue;
    v1::SpawnRequest spawn;
    spawn.set_entity_config(key);
    spawn.add_keys(key);
    TICKWELL_RETURN_IF_ERROR(local.Call<v1::SpawnResponse>(spawn).status());
  }
  return {};
}

using CallForecast = std::function<Result<v1::ForecastResponse>(const v1::ForecastRequest&)>;

// Puts the present value before those of the steps, which is where a plot has to start.
Status PrependPresent(const CallForecast& forecast, v1::ForecastRequest request,
                      v1::ForecastResponse& reply) {
  *request.mutable_step() = {};
  request.set_steps(1);
  TICKWELL_ASSIGN_OR_RETURN(v1::ForecastResponse present, forecast(request));
  for (int i = 0; i < std::min(reply.entities_size(), present.entities_size()); ++i) {
    auto& columns = *present.mutable_entities(i)->mutable_columns();
    const v1::EntityForecast& future = reply.entities(i);
    if (present.entities(i).id() != future.id() || columns.size() != future.columns_size() ||
        present.entities(i).has_positions() != future.has_positions())
      return {StatusCode::kUnavailable, "the world changed during the forecast; try again"};
    for (int column = 0; column < columns.size(); ++column)
      columns[column].mutable_values()->MergeFrom(future.columns(column).values());
    reply.mutable_entities(i)->mutable_columns()->Swap(&columns);
    if (!future.has_positions()) continue;
    v1::Positions& positions = *present.mutable_entities(i)->mutable_positions();
    positions.MergeFrom(future.positions());
    reply.mutable_entities(i)->mutable_positions()->Swap(&positions);
  }
  return {};
}

Result<LocalWorld> SetUpFromFile(const Arguments& arguments, const v1::ForecastRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const v1::WorldConfig config, LoadConfig(arguments.file));
  TICKWELL_ASSIGN_OR_RETURN(LocalWorld world, LocalWorld::Create(config));
  TICKWELL_RETURN_IF_ERROR(SpawnThoseNamed(world, request));
  v1::ModifyRequest start;
  *start.mutable_ids() = request.ids();
  *start.mutable_keys() = request.keys();
  TICKWELL_RETURN_IF_ERROR(ParseColumns("--set", arguments.set, *start.mutable_set()));
  for (const std::string& effect : arguments.effects) start.add_apply_effects()->set_name(effect);
  const std::size_t count = world.state().world.entity_count();
  TICKWELL_RETURN_IF_ERROR(world.Call<v1::ModifyResponse>(start).status());
  if (world.state().world.entity_count() < count)
    return InvalidArgument("--set: a threshold despawns the entity at once; give other values");
  return world;
}

std::vector<std::string> ForecastAttributes(const v1::ForecastResponse& reply) {
  std::vector<std::string> names;
  for (const v1::EntityForecast& entity : reply.entities()) {
    for (const v1::AttributeColumn& column : entity.columns()) names.push_back(column.attribute());
    if (!names.empty()) break;
  }
  return names;
}

// Times count from the present. An entity may lack attributes or positions, and gets empty cells.
Table TabulateForecast(const v1::ForecastRequest& request, const v1::ForecastResponse& reply) {
  Table table{{"id", "key", "after"}};
  std::ranges::copy(ForecastAttributes(reply), std::back_inserter(table.columns));
  const std::size_t x_column = table.columns.size();
  if (std::ranges::any_of(reply.entities(), &v1::EntityForecast::has_positions))
    table.columns.insert(table.columns.end(), {"x", "y", "z"});
  for (const v1::EntityForecast& entity : reply.entities()) {
    const v1::Positions& at = entity.positions();
    const int steps = entity.columns().empty() ? at.x_size() : entity.columns(0).values_size();
    for (int step = 0; step < steps; ++step) {
      std::vector<Cell> row = {entity.id(), entity.key(),
                               wire::ToDuration(step * wire::ToMicros(request.step()))};
      for (const v1::AttributeColumn& column : entity.columns())
        row.emplace_back(column.values(step));
      row.resize(x_column);
      if (entity.has_positions()) row.insert(row.end(), {at.x(step), at.y(step), at.z(step)});
      row.resize(table.columns.size());
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

// Its attributes, and then the axes along which it moves.
wire::Repeated<v1::AttributeColumn> ColumnsToPlot(const v1::EntityForecast& entity) {
  wire::Repeated<v1::AttributeColumn> columns = entity.columns();
  const auto add_axis = [&](const char* name, const auto& values) {
    if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) return;
    v1::AttributeColumn& column = *columns.Add();
    column.set_attribute(name);
    *column.mutable_values() = values;
  };
  add_axis("x", entity.positions().x());
  add_axis("y", entity.positions().y());
  add_axis("z", entity.positions().z());
  return columns;
}

void PlotColumns(const v1::ForecastRequest& request, const v1::EntityForecast& entity) {
  const std::string end =
      "in " + FormatDuration(wire::ToDuration(request.steps() * wire::ToMicros(request.step())));
  std::string steady;
  for (const v1::AttributeColumn& column : ColumnsToPlot(entity)) {
    const std::span values(column.values().data(), request.steps() + 1);
    const std::string name = Printable(column.attribute());
    if (std::ranges::max(values) == std::ranges::min(values)) {
      steady += fmt::format("{}{} {}", steady.empty() ? "" : ", ", name, FormatCell(values[0]));
    } else {
      std::cout << fmt::format("{}, from {} to {}\n", name, FormatCell(values.front()),
                               FormatCell(values.back()))
                << Plot(values, "now", end);
    }
  }
  if (!steady.empty()) std::cout << "the same at every step: " << steady << '\n';
}

void PrintFutureEvents(const v1::ResponseHeader& now, const v1::EntityForecast& entity) {
  constexpr int kEventsForPeople = 20;
  wire::Repeated<v1::Event> events;
  for (v1::Event event : entity.events()) {
    if (events.size() == kEventsForPeople) break;
    *event.mutable_time() = event.time() - now.time();
    *events.Add() = std::move(event);
  }
  Table table = TabulateEvents(events);
  table.columns[1] = "in";
  // The tick, the id, the key and the entity config tell nothing here.
  for (std::vector<Cell>& row : table.rows) row[0] = row[2] = row[3] = row[4] = Cell();
  // Nor does a threshold's value, which is that at the end of the step.
  for (std::size_t row = 0; const v1::Event& event : events) {
    if (event.type() == v1::EVENT_TYPE_THRESHOLD) table.rows[row][7] = Cell();
    ++row;
  }
  if (!events.empty()) PrintAligned(table, std::cout);
  if (std::cmp_less(events.size(), entity.event_count()))
    std::cout << fmt::format("(the first {} of {} events)\n", events.size(), entity.event_count());
}

void PrintForecast(Format format, const v1::ForecastRequest& request,
                   const v1::ForecastResponse& reply) {
  if (format != Format::kTable) Print(format, reply, "", TabulateForecast(request, reply));
  for (const v1::EntityForecast& entity : reply.entities()) {
    WarnIfOutOfCuts(entity.updates_out_of_cuts());
    if (entity.frozen()) {
      std::cerr << fmt::format("warning: entity {} is frozen; this is as if it thawed now\n",
                               entity.id());
    }
    if (format != Format::kTable) continue;
    std::cout << fmt::format("entity {}{}\n", entity.id(),
                             entity.key().empty() ? "" : " " + Quoted(entity.key()));
    PlotColumns(request, entity);
    PrintFutureEvents(reply.header(), entity);
  }
}

}  // namespace

Status Forecast(const Context& context) {
  Arguments arguments = context.arguments;
  if (arguments.file.empty() && !arguments.ids.empty() && IsYamlOrJsonName(arguments.ids.front())) {
    arguments.file = arguments.ids.front();
    arguments.ids.erase(arguments.ids.begin());
  }
  const bool is_local = !arguments.file.empty();
  if (is_local && arguments.ids.empty() && arguments.keys.empty())
    return InvalidArgument("name an entity config of {}, or one of its entities", arguments.file);
  if (!is_local && (!arguments.set.empty() || !arguments.effects.empty()))
    return InvalidArgument("--set and --effect need a world file; a forecast changes no server");
  const Context own{arguments, context.client};
  TICKWELL_ASSIGN_OR_RETURN(auto request, own.NewRequestWithEntities<v1::ForecastRequest>());
  TICKWELL_RETURN_IF_ERROR(ParseSteps(arguments, request));
  TICKWELL_RETURN_IF_ERROR(ParseEventTypes({"all"}, *request.mutable_types()));
  request.mutable_attributes()->Add(arguments.attributes.begin(), arguments.attributes.end());
  std::optional<LocalWorld> local;
  if (is_local) {
    TICKWELL_ASSIGN_OR_RETURN(LocalWorld world, SetUpFromFile(arguments, request));
    local.emplace(std::move(world));
  }
  const CallForecast forecast = [&](const v1::ForecastRequest& call) {
    return local ? local->Call<v1::ForecastResponse>(call) : context.client.Forecast(call);
  };
  TICKWELL_ASSIGN_OR_RETURN(v1::ForecastResponse reply, forecast(request));
  if (arguments.format != Format::kJson)
    TICKWELL_RETURN_IF_ERROR(PrependPresent(forecast, request, reply));
  PrintForecast(arguments.format, request, reply);
  return {};
}

}  // namespace tickwell::cli
