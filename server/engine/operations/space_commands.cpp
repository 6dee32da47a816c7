// The commands that say where entities and viewers are, and so decide the next frame's tiers.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/event_list.h"
#include "engine/base/floating_point.h"
#include "engine/commands.h"
#include "engine/plans/request_checks.h"
#include "engine/plans/spawn_plan.h"
#include "engine/storage/prefetcher.h"
#include "engine/types.h"
#include "engine/world/catch_up.h"
#include "engine/world/mover.h"
#include "engine/world/records.h"
#include "engine/world/routes.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

std::size_t CountAfter(const ViewersByName& viewers, const UpdateViewersCommand& command) {
  std::set<std::string_view> removed;
  std::set<std::string_view> added;
  for (const std::string& name : command.remove) {
    if (viewers.contains(name)) removed.insert(name);
  }
  for (const Viewer& viewer : command.set) {
    if (!viewers.contains(viewer.name) || removed.contains(viewer.name)) added.insert(viewer.name);
  }
  return viewers.size() - removed.size() + added.size();
}

Result<std::vector<ViewerState>> ResolveViewers(const WorldImpl& world,
                                                const std::vector<Viewer>& viewers) {
  std::vector<ViewerState> states;
  states.reserve(viewers.size());
  for (const auto& [name, position, ttl, follow, follow_key] : viewers) {
    ViewerState& state =
        states.emplace_back(ViewerState{position, ttl ? world.time + *ttl : kNever});
    if (follow == EntityId{} && follow_key.empty()) continue;
    const FieldPath path = FieldPath("set")[states.size() - 1];
    TICKWELL_ASSIGN_OR_RETURN(
        state.follow, FindEntity(world.entities, follow, follow_key, (path / "follow").text(),
                                 (path / "follow_key").text()));
    state.position = world.PositionOf(state.follow);
  }
  return states;
}

Status CheckCanWalk(const WorldImpl& world, std::span<const EntityId> ids) {
  const auto can_walk = [](const Archetype& archetype) { return archetype.movement.has_value(); };
  if (std::ranges::all_of(world.config.archetypes, can_walk)) return {};
  for (const EntityId id : ids) {
    if (id == kMissing || can_walk(world.entities[id].archetype())) continue;
    return InvalidArgument(
        "ids: entity {} is a {}, which has no `movement` trait; leave it out, or add the trait",
        ToNumber(id), Quoted(world.entities[id].archetype().name));
  }
  return {};
}

// It counts the routes that they replace too, which is of no account near so large a limit. An
// entity that is named twice counts twice, which bounds the time that a Walk takes.
Status CheckRoutesFit(const WorldImpl& world, std::size_t count, std::size_t waypoints) {
  Occupancy occupancy = OccupancyOf(world.entities);
  occupancy.CountRoutes(count, waypoints);
  if (waypoints == 0 ||
      occupancy.bytes + world.entities.directory().Count().route_bytes <= kMaxEntityBytes)
    return {};
  return ResourceExhausted(
      "waypoints: {} for each of {} entities would pass the limit of {} GiB of entities in a "
      "world; use fewer",
      waypoints, count, kMaxEntityBytes >> 30);
}

}  // namespace

Result<Skipped> Move(World& world, const MoveCommand& command) {
  WorldImpl& impl = world.impl();
  Problems problems;
  CheckPositions(command.positions, command.ids.size() + command.keys.size(),
                 FieldPath("positions"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());

  // Most often it names only ids, and all are there. Then they need no copy and no second look.
  std::span<const EntityId> ids = command.ids;
  Movers movers = CheckMovers(impl, ids);
  Targets targets;
  if (movers.has_missing || !command.keys.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(targets,
                              FindTargets(impl.entities, ids, command.keys, command.skip_missing));
    ids = targets.ids;
    movers = CheckMovers(impl, ids);
  }

  NoteTouched(impl, ids);
  EndRoutes(impl, ids);
  std::vector<Position> origins;
  const bool needs_origins = impl.touched || SavepointInUse(impl) != nullptr;
  MoveEntities(impl, movers, command.positions, needs_origins ? &origins : nullptr);
  if (impl.touched) impl.touched->AddOrigins(ids, origins);
  SaveMoveForUndo(impl, ids, std::move(origins));
  return std::move(targets.skipped);
}

Result<Skipped> Walk(World& world, const WalkCommand& command) {
  WorldImpl& impl = world.impl();
  Problems problems;
  CheckRoute(command.route, command.ids.size() + command.keys.size(), {}, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  const std::span<const EntityId> ids = targets.ids;
  TICKWELL_RETURN_IF_ERROR(CheckCanWalk(impl, ids));
  TICKWELL_RETURN_IF_ERROR(CheckRoutesFit(impl, ids.size(), command.route.waypoints.size()));
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(impl, ids, impl.event_limit));

  impl.ClearEvents();
  RouteWriter writer(impl, command.route);
  EventFolder folder(impl.event_limit);
  Prefetcher prefetcher(impl.entities, ids, Prefetcher::AllCells);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    prefetcher.Before(row);
    if (ids[row] == kMissing) continue;
    const std::size_t first_event = impl.events.size();
    if (impl.entities.Contains(ids[row]) && CatchUp(impl, ids[row])) {
      const std::size_t first_of_route = impl.events.size();
      writer.Write(ids[row], row);
      FinishEvents(impl, first_of_route);
    } else {
      SkipRow(command, row, targets.skipped);
    }
    if (impl.events.size() > first_event) folder.Fold(impl.events, first_event);
  }
  writer.Finish();
  ServeNotices(impl);
  MoveFollowers(impl, ids);
  return std::move(targets.skipped);
}

Result<Skipped> PinLod(World& world, const PinLodCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  std::erase(targets.ids, kMissing);
  for (const EntityId id : targets.ids) {
    const Archetype& archetype = impl.entities[id].archetype();
    if (archetype.lod) continue;
    return InvalidArgument(
        "ids: entity {} is a {}, which has no `simulation_lod` trait and is always High; leave it "
        "out",
        ToNumber(id), Quoted(archetype.name));
  }

  for (const EntityId id : targets.ids) {
    const Entity entity = impl.entities[id];
    impl.lod.classifier().Pin(entity.place(), entity.archetype(), command.tier);
  }
  return std::move(targets.skipped);
}

Status UpdateViewers(World& world, const UpdateViewersCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Problems problems;
  CheckViewers(command.set, FieldPath("set"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  if (const std::size_t count = CountAfter(impl.viewers.by_name(), command); count > kMaxViewers) {
    return ResourceExhausted("set: {} viewers would pass the limit of {} in a world; remove some",
                             count, kMaxViewers);
  }
  TICKWELL_ASSIGN_OR_RETURN(const std::vector<ViewerState> states,
                            ResolveViewers(impl, command.set));

  for (const std::string& name : command.remove) {
    PrepareToChangeViewer(impl, name);
    impl.viewers.Remove(name);
  }
  for (std::size_t i = 0; i < states.size(); ++i) {
    PrepareToChangeViewer(impl, command.set[i].name);
    impl.viewers.Set(command.set[i].name, states[i]);
  }
  return {};
}

}  // namespace tickwell
