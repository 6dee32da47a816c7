#include "cli/local_world.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "calls/job.h"
#include "common/refusals.h"
#include "engine/hosting.h"

namespace tickwell::cli {
namespace {

Micros NextTick(const World& world) { return DurationOfFrames(world.tick_rate(), world.tick(), 1); }

bool HasTiers(const World& world) {
  return std::ranges::any_of(world.Populations(), [](const Population& population) {
    return !population.tier_distances.empty() && std::ranges::max(population.by_tier) > 0;
  });
}

bool DespawnsByThreshold(const v1::WorldConfig& world, std::string_view name) {
  const auto& configs = world.entity_configs();
  auto config = std::ranges::find(configs, name, &v1::EntityConfig::name);
  // One without thresholds has its parent's.
  while (config->thresholds().empty() && !config->parent().empty())
    config = std::ranges::find(configs, config->parent(), &v1::EntityConfig::name);
  return std::ranges::any_of(config->thresholds(), &v1::Threshold::despawn);
}

// A viewer that follows an entity is removed with it.
bool MayLoseViewer(const calls::WorldState& state) {
  return std::ranges::any_of(state.world.viewers(), [&](const auto& viewer) {
    const EntityId id = viewer.second.follow;
    return id != EntityId{} &&
           DespawnsByThreshold(state.config, state.world.EntityConfigOf(id).text());
  });
}

// When the last route ends: 0 without any, and kNever if one has no end in sight.
Result<Micros> LastArrival(const World& world) {
  QuerySpec everyone;
  everyone.attributes.emplace();
  TICKWELL_ASSIGN_OR_RETURN(const Page page, Query(world, everyone));
  Micros last = 0;
  for (const EntityId id : page.ids) {
    if (!AnyCanWalk(world, {&id, 1}, {})) continue;
    TICKWELL_ASSIGN_OR_RETURN(const GetEntitiesResult found, GetEntities(world, {.ids = {id}}));
    const std::optional<RouteState>& route = found.entities.front().route;
    if (route) last = std::max(last, route->arrives_at.value_or(kNever));
    if (last == kNever) break;
  }
  return last;
}

// The time up to which results depend on how long the frames are. Only a frame changes tiers, and
// they decide who is frozen, so that includes any time in which distances to viewers can change.
Result<Micros> NeedsEveryFrameUntil(const calls::WorldState& state) {
  const World& world = state.world;
  const auto expires = [](const auto& viewer) { return viewer.second.expires_at != kNever; };
  if (CountChainedEntities(world) > 0 || std::ranges::any_of(world.viewers(), expires))
    return kNever;
  if (!HasTiers(world) || world.viewers().empty()) return Micros{0};
  if (MayLoseViewer(state)) return kNever;
  return LastArrival(world);
}

}  // namespace

Result<LocalWorld> LocalWorld::Create(const v1::WorldConfig& config) {
  TICKWELL_ASSIGN_OR_RETURN(calls::WorldState state, calls::CreateWorldState("", config, {}));
  state.clock_setting.clock = v1::CLOCK_MANUAL;
  return LocalWorld(std::move(state));
}

Status LocalWorld::Call(const google::protobuf::Message& request,
                        google::protobuf::Message& response) {
  TICKWELL_RETURN_IF_ERROR(calls::JobFor(request, response)(state_));
  while (state_.step) TICKWELL_RETURN_IF_ERROR(calls::TryStepFrame(state_));
  return {};
}

Status LocalWorld::Wait(Micros duration) {
  const World& world = state_.world;
  TICKWELL_RETURN_IF_ERROR(CheckStep(world, {.delta = duration}));
  const Micros end = world.time() + duration;
  // An entity may arrive later than it seemed to, so the question is put again each time.
  while (world.time() < end) {
    TICKWELL_ASSIGN_OR_RETURN(const Micros until, NeedsEveryFrameUntil(state_));
    if (until <= world.time()) break;
    TICKWELL_RETURN_IF_ERROR(RunEveryFrame(until, end));
  }
  while (world.time() < end) {
    const Micros left = end - world.time();
    const Micros delta = std::max(NextTick(world), NextFrameOfSpan(world, duration, left));
    TICKWELL_RETURN_IF_ERROR(calls::TryRealTimeFrame(state_, std::min(delta, left)));
  }
  // Or else the events of that time would be missing for an entity in a coarse tier.
  CatchUpAll(state_.world);
  state_.Publish(world.events());
  return {};
}

Status LocalWorld::RunEveryFrame(Micros until, Micros end) {
  const World& world = state_.world;
  until = std::min(until, end);
  if (until - world.time() > DurationOfFrames(world.tick_rate(), 0, kMaxFramesPerStep)) {
    return ResourceExhausted(
        "this world's results depend on the frame rate, and that is past the limit of {} frames; "
        "use `step` with a longer `delta`",
        kMaxFramesPerStep);
  }
  while (world.time() < until) {
    TICKWELL_RETURN_IF_ERROR(
        calls::TryRealTimeFrame(state_, std::min(NextTick(world), end - world.time())));
  }
  return {};
}

}  // namespace tickwell::cli
