
#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "engine/base/floating_point.h"
#include "engine/hosting.h"
#include "engine/storage/cohort.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

bool OutlastsTheWorld(const World& world, const StepCommand& command) {
  const Micros time_left = kMaxTime - world.time();
  if (command.delta) return command.frames > 0 && *command.delta > time_left / command.frames;
  return DurationOfFrames(world.tick_rate(), world.tick(), command.frames) > time_left;
}

void PrepareUpdates(WorldImpl& world, std::span<const EntityId> ids, Micros time, Goal goal) {
  std::size_t events_left = world.event_limit;
  for (const EntityId id : ids) {
    if (!world.checkpoints->Prepare(std::as_const(world.entities)[id], time, events_left, goal))
      return;
  }
}

// The updates that follow from the frame's tiers.
void PrepareOtherUpdates(WorldImpl& world, FrameSpan frame) {
  world.lod.PrepareChanges(world.entities, frame, *world.checkpoints, world.event_limit);
  std::vector<EntityId> prompt = FindBusyPromptEntities(world.entities, frame);
  std::erase_if(prompt, [&](EntityId id) { return world.lod.ChangesTierOf(id); });
  PrepareUpdates(world, prompt, frame.end, Goal::kPromptCuts);
}

// Classifies, and makes the frame's long updates quick. If the slice runs out first, the world is
// as it was.
Status PrepareFrame(WorldImpl& world, FrameSpan frame, FrameStats& stats) {
  const Checkpoints& checkpoints = *world.checkpoints;
  if (checkpoints.is_in_slice())
    PrepareUpdates(world, FindBusyEntities(world.entities, frame), frame.end, Goal::kWholeTime);
  TICKWELL_RETURN_IF_ERROR(checkpoints.status());

  for (const Archetype& archetype : world.config.archetypes) {
    if (archetype.lod && world.lod.classifier().NeedsOctrees()) world.OctreeOf(archetype);
  }
  world.lod.Classify(world.entities, world.octrees, world.viewers, frame, world.workers, stats);
  if (checkpoints.is_in_slice()) PrepareOtherUpdates(world, frame);
  if (!checkpoints.status().ok()) world.lod.Abandon(world.viewers);
  return checkpoints.status();
}

}  // namespace

Result<std::vector<Event>> Step(World& world, const StepCommand& command) {
  TICKWELL_RETURN_IF_ERROR(world.impl().CheckNoTransaction("a step"));
  TICKWELL_RETURN_IF_ERROR(CheckStep(world, command));
  std::vector<Event> events;
  for (std::uint32_t frame = 0; frame < command.frames; ++frame) {
    TICKWELL_RETURN_IF_ERROR(RunFrame(world, command.delta).status());
    std::ranges::copy_if(world.events(), std::back_inserter(events), [&](const Event& event) {
      return command.with_all_events || event.type == EventType::kThreshold;
    });
  }
  return events;
}

Status CheckStep(const World& world, const StepCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (command.delta && *command.delta < 0) {
    return InvalidArgument("delta: {}s is negative; use 0s or more",
                           static_cast<double>(*command.delta) / kSecond);
  }
  if (command.frames > kMaxFramesPerStep) {
    return ResourceExhausted(
        "frames: {} is past the limit of {} in one step; use fewer frames with a longer delta",
        command.frames, kMaxFramesPerStep);
  }
  if (world.paused) {
    return {StatusCode::kFailedPrecondition, "the world is paused; resume it before stepping"};
  }
  if (OutlastsTheWorld(world, command)) {
    return ResourceExhausted(
        "delta: this step would pass the limit of 100 years, of which {}s are left; step less far",
        (kMaxTime - world.time()) / kSecond);
  }
  return {};
}

Micros DurationOfFrames(std::uint32_t tick_rate, std::uint64_t tick, std::uint64_t frames) {
  // The pattern repeats every second, which keeps the products small.
  const std::uint64_t first = tick % tick_rate;
  const auto start_of = [&](std::uint64_t frame) { return frame * kSecond / tick_rate; };
  return static_cast<Micros>(start_of(first + frames) - start_of(first));
}

Status CheckFastForward(const World& world, Micros duration) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (duration < 0) {
    return InvalidArgument("duration: {}s is negative; use 0s or more",
                           static_cast<double>(duration) / kSecond);
  }
  if (duration <= kMaxTime - world.time()) return {};
  return ResourceExhausted(
      "duration: it would pass the limit of 100 years, of which {}s are left; go less far",
      (kMaxTime - world.time()) / kSecond);
}

Result<FrameStats> RunFrame(World& world, std::optional<Micros> delta,
                            const ProcessorListener& on_finished) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(impl.CheckNoTransaction("a frame"));
  const Micros length = delta ? *delta : DurationOfFrames(world.tick_rate(), world.tick(), 1);
  const FrameSpan frame{world.time(), world.time() + length};
  FrameStats stats;
  TICKWELL_RETURN_IF_ERROR(PrepareFrame(impl, frame, stats));
  ++impl.tick;
  impl.time = frame.end;

  impl.ClearEvents();
  FrameEvents events(impl.events, impl.event_limit);
  impl.lod.ChangeTiers(impl.entities, frame, *impl.checkpoints, impl.workers, events, impl.rerouted,
                       stats);
  if (on_finished) on_finished(Processor::kLod);

  impl.regeneration.Run(impl.entities, frame, *impl.checkpoints, impl.workers, events,
                        impl.rerouted, stats);
  events.Finish();
  FinishEvents(impl, 0);
  TrackWalkers(impl, length);
  if (on_finished) on_finished(Processor::kRegeneration);
  return stats;
}

}  // namespace tickwell
