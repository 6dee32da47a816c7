#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "common/refusals.h"
#include "common/text.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

// The axes that are single numbers.
v1::Positions FixedAxes(const Coordinates& coordinates) {
  v1::Positions positions;
  const std::array columns = {positions.mutable_x(), positions.mutable_y(), positions.mutable_z()};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (const auto& span = coordinates[axis]; span && !span->max) columns[axis]->Add(span->min);
  }
  return positions;
}

Status ParseSpawnPositions(const std::string& text, v1::SpawnRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const Coordinates coordinates,
                            ParseCoordinates("--at", text, Ranges::kAllowed));
  *request.mutable_positions() = FixedAxes(coordinates);
  constexpr std::array kRanges = {&v1::Scatter::mutable_x, &v1::Scatter::mutable_y,
                                  &v1::Scatter::mutable_z};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const auto& span = coordinates[axis];
    if (!span || !span->max) continue;
    v1::Range& range = *(request.mutable_scatter()->*kRanges[axis])();
    range.set_min(span->min);
    range.set_max(*span->max);
  }
  return {};
}

Status ParseSpawnValues(const std::vector<std::string>& words, v1::SpawnRequest& request) {
  for (const std::string& word : words) {
    TICKWELL_ASSIGN_OR_RETURN(const Assignment assignment,
                              ParseAssignment("--set", word, Ranges::kAllowed));
    if (!assignment.value.max) {
      AddColumn(assignment, *request.mutable_attributes());
      continue;
    }
    v1::AttributeRange& range = *request.mutable_scatter()->add_attributes();
    range.set_attribute(assignment.name);
    range.set_min(assignment.value.min);
    range.set_max(*assignment.value.max);
  }
  return {};
}

Status ParseEffects(const Arguments& arguments, v1::ModifyRequest& request) {
  v1::EffectApplication application;
  if (!arguments.strength.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(const double strength,
                              ForOption("--strength", worldfile::ParseNumber(arguments.strength)));
    application.set_strength(strength);
  }
  if (!arguments.duration.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        *application.mutable_duration(),
        ForOption("--duration", worldfile::ParseDuration(arguments.duration)));
  }
  for (const std::string& name : arguments.effects) {
    application.set_name(name);
    *request.add_apply_effects() = application;
  }
  request.mutable_remove_effects()->Add(arguments.removed_effects.begin(),
                                        arguments.removed_effects.end());
  request.mutable_remove_sources()->Add(arguments.removed_sources.begin(),
                                        arguments.removed_sources.end());
  request.set_source(arguments.source);
  return {};
}

Status ParseReductions(const Arguments& arguments, v1::ModifyRequest& request) {
  const auto add = [&](const char* option, std::string_view text) -> Result<std::string_view> {
    const std::size_t sign = text.rfind('=');
    if (sign == std::string_view::npos)
      return InvalidArgument("{}: {} has no amount; write one such as shield=2", option,
                             Quoted(text));
    request.add_reduce_effects()->set_name(std::string(text.substr(0, sign)));
    return text.substr(sign + 1);
  };
  for (const std::string& text : arguments.reduced_strengths) {
    TICKWELL_ASSIGN_OR_RETURN(const std::string_view amount, add("--take-strength", text));
    TICKWELL_ASSIGN_OR_RETURN(const double strength,
                              ForOption("--take-strength", worldfile::ParseNumber(amount)));
    request.mutable_reduce_effects()->rbegin()->set_strength(strength);
  }
  for (const std::string& text : arguments.reduced_instances) {
    TICKWELL_ASSIGN_OR_RETURN(const std::string_view amount, add("--take-instances", text));
    TICKWELL_ASSIGN_OR_RETURN(const std::uint32_t instances,
                              ParseCount("--take-instances", amount));
    request.mutable_reduce_effects()->rbegin()->set_instances(instances);
  }
  return {};
}

Status ParseRoute(const Arguments& arguments, v1::WalkRequest& request) {
  for (const std::string& waypoint : arguments.waypoints) {
    TICKWELL_ASSIGN_OR_RETURN(const Coordinates to,
                              ParseCoordinates("--to", waypoint, Ranges::kRefused));
    *request.add_waypoints() = FixedAxes(to);
  }
  if (!arguments.speed.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(const double speed,
                              ForOption("--speed", worldfile::ParseNumber(arguments.speed)));
    request.add_speeds(speed);
  }
  request.set_loop(arguments.loops);
  request.set_relative(arguments.is_relative);
  return {};
}

Result<v1::Viewer> ParseViewer(const Arguments& arguments) {
  v1::Viewer viewer;
  viewer.set_name(arguments.name);
  if (!arguments.followed.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(const IdOrKey entity, ParseEntity("--follow", arguments.followed));
    viewer.set_follow(entity.id);
    viewer.set_follow_key(entity.key);
  } else if (!arguments.position.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(*viewer.mutable_position(),
                              ParsePosition("--at", arguments.position));
  } else {
    return InvalidArgument(
        "say what to do with the viewer: --at X,Y,Z, --follow ID|KEY or --remove");
  }
  if (!arguments.duration.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(*viewer.mutable_ttl(),
                              ForOption("--ttl", worldfile::ParseDuration(arguments.duration)));
  }
  return viewer;
}

// Prints the skipped entities, and counts the others as often as they were named.
template <typename Request, typename Response>
std::string EntitiesFound(const Request& request, const Response& reply) {
  PrintSkipped(reply.skipped());
  const std::int64_t found =
      std::int64_t{request.ids_size()} + request.keys_size() - reply.skipped().count();
  if constexpr (requires { reply.selected_count(); })
    return EntityCount(found + reply.selected_count());
  return EntityCount(found);
}

Status ListViewers(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world,
                            context.client.GetWorld(context.NewRequest<v1::GetWorldRequest>()));
  Table table{{"viewer", "x", "y", "z", "ttl", "follow"}};
  for (const v1::Viewer& viewer : world.viewers()) {
    table.rows.push_back({viewer.name(), viewer.position().x(), viewer.position().y(),
                          viewer.position().z(), viewer.has_ttl() ? Cell(viewer.ttl()) : Cell(),
                          viewer.follow() != 0 ? Cell(viewer.follow()) : Cell()});
  }
  Print(context.arguments.format, world, CountOf(world.viewer_count(), "viewer", "viewers"), table);
  return {};
}

}  // namespace

Status Spawn(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::SpawnRequest>();
  request.set_entity_config(arguments.name);
  request.mutable_keys()->Add(arguments.keys.begin(), arguments.keys.end());
  TICKWELL_ASSIGN_OR_RETURN(std::uint32_t count, ParseCount("--count", arguments.count));
  if (arguments.count.empty())
    count = std::max(count, static_cast<std::uint32_t>(arguments.keys.size()));
  request.set_count(count);
  TICKWELL_RETURN_IF_ERROR(ParseSpawnPositions(arguments.position, request));
  TICKWELL_RETURN_IF_ERROR(ParseSpawnValues(arguments.set, request));
  if (!arguments.seed.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        const std::uint64_t seed,
        ForOption("--seed", worldfile::ParseWholeNumber(
                                arguments.seed, std::numeric_limits<std::uint64_t>::max())));
    request.mutable_scatter()->set_seed(seed);
  }

  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Spawn(request));
  const std::uint64_t last_id = reply.first_id() + count - 1;
  const std::string ids = count == 1 ? fmt::format("id {}", last_id)
                                     : fmt::format("ids {}..{}", reply.first_id(), last_id);
  const Table table{{"first_id", "last_id"}, {{reply.first_id(), last_id}}};
  Print(arguments.format, reply, fmt::format("spawned {}: {}", EntityCount(count), ids),
        arguments.format == Format::kCsv ? table : Table());
  return {};
}

Status Despawn(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(auto request, NewRequestWithTargets<v1::DespawnRequest>(context));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Despawn(request));
  PrintDone(context.arguments.format, reply, reply.header(),
            "despawned " + EntitiesFound(request, reply));
  return {};
}

Status Modify(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.set.empty() && arguments.add.empty() && arguments.effects.empty() &&
      arguments.removed_effects.empty() && arguments.removed_sources.empty() &&
      arguments.reduced_strengths.empty() && arguments.reduced_instances.empty() &&
      arguments.require.empty() && arguments.attributes.empty()) {
    return InvalidArgument(
        "there is nothing to write or check; give --set, --add, --effect, --remove-effect, "
        "--remove-source, --take-strength, --take-instances or --require");
  }
  TICKWELL_ASSIGN_OR_RETURN(auto request, NewRequestWithTargets<v1::ModifyRequest>(context));
  TICKWELL_RETURN_IF_ERROR(ParseColumns("--set", arguments.set, *request.mutable_set()));
  TICKWELL_RETURN_IF_ERROR(ParseColumns("--add", arguments.add, *request.mutable_add()));
  TICKWELL_RETURN_IF_ERROR(ParseEffects(arguments, request));
  TICKWELL_RETURN_IF_ERROR(ParseReductions(arguments, request));
  for (const std::string& test : arguments.require) {
    TICKWELL_RETURN_IF_ERROR(ParseTest("--require", test, *request.mutable_require()));
  }
  request.mutable_return_attributes()->Add(arguments.attributes.begin(),
                                           arguments.attributes.end());

  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Modify(request));
  WarnIfOutOfCuts(reply.updates_out_of_cuts());
  const std::string headline = "modified " + EntitiesFound(request, reply);
  // CSV holds one table: the values if they were asked for, and else the events.
  const bool shows_values = !reply.columns().empty() && arguments.format != Format::kJson;
  if (!shows_values || arguments.format == Format::kTable)
    PrintEvents(arguments, reply, headline, reply.events(), reply.event_count());
  if (shows_values) Print(arguments.format, reply, "", TabulateValues(reply));
  return {};
}

Status Move(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request, context.NewRequestWithEntities<v1::MoveRequest>());
  TICKWELL_ASSIGN_OR_RETURN(const Coordinates to,
                            ParseCoordinates("--to", arguments.position, Ranges::kRefused));
  *request.mutable_positions() = FixedAxes(to);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Move(request));
  PrintDone(arguments.format, reply, reply.header(), "moved " + EntitiesFound(request, reply));
  return {};
}

Status Walk(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(auto request, NewRequestWithTargets<v1::WalkRequest>(context));
  TICKWELL_RETURN_IF_ERROR(ParseRoute(context.arguments, request));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Walk(request));
  WarnIfOutOfCuts(reply.updates_out_of_cuts());
  const std::string verb = request.waypoints().empty() ? "stopped " : "gave a route to ";
  PrintEvents(context.arguments, reply, verb + EntitiesFound(request, reply), reply.events(),
              reply.event_count());
  return {};
}

Status Pin(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request, NewRequestWithTargets<v1::PinLodRequest>(context));
  const bool unpins = LowerCase(arguments.name) == "none";
  if (!unpins) {
    TICKWELL_ASSIGN_OR_RETURN(const v1::Lod lod, ParseLod(arguments.name));
    request.set_lod(lod);
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.PinLod(request));
  PrintDone(arguments.format, reply, reply.header(),
            fmt::format("{} {}, from the next frame on", unpins ? "unpinned" : "pinned",
                        EntitiesFound(request, reply)));
  return {};
}

Status Viewer(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.name.empty()) return ListViewers(context);
  auto request = context.NewRequest<v1::UpdateViewersRequest>();
  if (arguments.remove) {
    request.add_remove(arguments.name);
  } else {
    TICKWELL_ASSIGN_OR_RETURN(*request.add_set(), ParseViewer(arguments));
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.UpdateViewers(request));
  PrintDone(arguments.format, reply, reply.header(),
            fmt::format("viewer {} is {}", Printable(arguments.name),
                        arguments.remove ? "gone" : "placed"));
  return {};
}

}  // namespace tickwell::cli
