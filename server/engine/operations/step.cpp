
#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "engine/base/floating_point.h"
#include "engine/hosting.h"
#include "engine/operations/beats.h"
#include "engine/storage/cohort.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

bool OutlastsTheWorld(const World& world, const StepCommand& command) {
  const Micros time_left = kMaxTime - world.time();
  if (command.delta) return command.frames > 0 && *command.delta > time_left / command.frames;
  return DurationOfFrames(world.tick_rate(), world.tick(), command.frames) > time_left;
}

// Classifies, runs the beats, and makes the frame's long updates quick. Returns the events of the
// beats. If the slice runs out first, the world is as it was.
Result<std::vector<Event>> BeginFrame(World& world, FrameSpan frame, FrameStats& stats,
                                      const ProcessorListener& on_finished) {
  WorldImpl& impl = world.impl();
  const bool has_beats = HasBeats(impl, frame);
  // Beats may change these entities first. Otherwise a try that ends here need not classify.
  if (!has_beats) TICKWELL_RETURN_IF_ERROR(PrepareDueUpdates(impl, frame));

  for (const Archetype& archetype : impl.config.archetypes) {
    if (archetype.lod && impl.lod.classifier().NeedsOctrees()) impl.OctreeOf(archetype);
  }
  impl.lod.Classify(impl.entities, impl.octrees, impl.viewers, frame, impl.workers, stats);
  Result<std::vector<Event>> events = std::vector<Event>();
  if (has_beats) {
    if (on_finished) on_finished(Processor::kLod);
    events = RunBeats(world, frame, stats);
    if (on_finished) on_finished(Processor::kRegeneration);
  } else if (const Status prepared = PrepareOtherUpdates(impl, frame); !prepared.ok()) {
    events = prepared;
  }
  if (!events.ok()) impl.lod.Abandon(impl.viewers);
  return events;
}

void AddEventsOfBeats(WorldImpl& world, std::vector<Event> of_beats) {
  if (of_beats.empty()) return;
  for (Event& event : of_beats) event.tick = world.tick;
  FrameEvents all(world.events, world.event_limit);
  all.Add(of_beats);
  all.Finish();
  SortEvents(world.events);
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
                            const ProcessorListener& on_finished, Transaction* inputs) {
  WorldImpl& impl = world.impl();
  if (inputs == nullptr) TICKWELL_RETURN_IF_ERROR(impl.CheckNoTransaction("a frame"));
  const Micros length = delta ? *delta : DurationOfFrames(world.tick_rate(), world.tick(), 1);
  const FrameSpan frame{world.time(), world.time() + length};
  FrameStats stats;
  TICKWELL_ASSIGN_OR_RETURN(std::vector<Event> of_beats,
                            BeginFrame(world, frame, stats, on_finished));
  if (inputs != nullptr) inputs->Commit();
  SaveFrameForUndo(impl, frame);
  impl.beat_checkpoint.reset();
  ++impl.tick;
  impl.time = frame.end;

  impl.ClearEvents();
  FrameEvents events(impl.events, impl.event_limit);
  impl.lod.ChangeTiers(impl.entities, frame, *impl.checkpoints, impl.workers, events, impl.notices,
                       stats);
  if (on_finished) on_finished(Processor::kLod);

  impl.regeneration.Run(impl.entities, frame, *impl.checkpoints, impl.workers, events, impl.notices,
                        stats);
  events.Finish();
  FinishEvents(impl, 0, RaisedBy::kFrame);
  AddEventsOfBeats(impl, std::move(of_beats));
  CountDistanceWalked(impl, length);
  TrackWalkers(impl);
  MoveFollowers(impl);
  BeginTick(world);
  if (on_finished) on_finished(Processor::kRegeneration);
  return stats;
}

}  // namespace tickwell
