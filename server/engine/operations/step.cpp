#include "engine/step.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <utility>

#include "engine/base/floating_point.h"
#include "engine/limits.h"
#include "engine/operations/prepare_frame.h"
#include "engine/storage/schedule.h"
#include "engine/world/finish_events.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

bool OutlastsTheWorld(const World& world, const StepCommand& command) {
  const Micros time_left = kMaxTime - world.time;
  if (command.delta) return command.frames > 0 && *command.delta > time_left / command.frames;
  return DurationOfFrames(world.tick_rate(), world.tick, command.frames) > time_left;
}

}  // namespace

Result<std::vector<Event>> Step(World& world, const StepCommand& command) {
  TICKWELL_RETURN_IF_ERROR(world.impl().CheckNoTransaction("a step"));
  TICKWELL_RETURN_IF_ERROR(CheckStep(world, command));
  std::vector<Event> events;
  for (std::uint32_t frame = 0; frame < command.frames; ++frame) {
    RunFrame(world, command.delta);
    std::ranges::copy_if(world.events, std::back_inserter(events), [&](const Event& event) {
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
        (kMaxTime - world.time) / kSecond);
  }
  return {};
}

Micros DurationOfFrames(std::uint32_t tick_rate, std::uint64_t tick, std::uint64_t frames) {
  // The pattern repeats every second, which keeps the products small.
  const std::uint64_t first = tick % tick_rate;
  const auto start_of = [&](std::uint64_t frame) { return frame * kSecond / tick_rate; };
  return static_cast<Micros>(start_of(first + frames) - start_of(first));
}

FrameStats RunFrame(World& world, std::optional<Micros> delta,
                    const ProcessorListener& on_finished) {
  WorldImpl& impl = world.impl();
  if (impl.undo_log) throw std::logic_error("a frame cannot run inside a Transaction");
  const FrameSpan frame = NextFrame(impl, delta);
  const std::unique_ptr<PreparedUpdates> prepared = std::move(impl.prepared);
  ++impl.tick;
  impl.time = frame.end;

  FrameStats stats;
  impl.ClearEvents();
  FrameEvents events(impl.events, impl.event_limit);
  for (const Archetype& kind : impl.config.archetypes) {
    if (kind.lod && impl.lod.ClassifierOf(kind)->NeedsOctree()) impl.PlacesOf(kind);
  }
  impl.lod.Run(impl.entities, impl.places, impl.viewers, frame, prepared.get(), impl.workers,
               events, stats);
  if (on_finished) on_finished(Processor::kLod);

  impl.regeneration.Run(impl.entities, frame, prepared.get(), impl.workers, events, stats);
  events.Finish();
  FinishEvents(impl, 0);
  if (on_finished) on_finished(Processor::kRegeneration);
  return stats;
}

}  // namespace tickwell
