#include "calls/frames.h"

#include <optional>
#include <utility>

#include "engine/operations/prepare_frame.h"
#include "engine/state_hash.h"

namespace tickwell::calls {
namespace {

void EndStep(WorldState& state, const Status& outcome) {
  std::exchange(state.step, std::nullopt)->on_end(state, outcome);
}

}  // namespace

bool PrepareStepFrame(WorldState& state) {
  WorldImpl& world = state.world.impl();
  if (world.config.shortest_pulse_period == kNever) return true;
  state.LimitEvents();
  // Half, to leave room for the events.
  const std::uint64_t most_bytes = state.free_memory ? state.free_memory() / 2 : kNoCeiling;
  return PrepareFrame(world, state.step->command.delta, most_bytes);
}

void RunStepFrame(WorldState& state) {
  RunningStep& step = *state.step;
  state.LimitEvents();
  state.meter.RunFrame(state.world, step.command.delta);
  wire::AddEvents(state.world.events, *step.response, step.capacity);
  state.Publish(state.world.events);
  state.recorder.NoteFrame(state.world, std::nullopt);
  if (++step.frames_run == step.command.frames) {
    if (step.with_hash) step.response->set_hash(StateHash(state.world));
    EndStep(state, {});
  }
}

Status CancelStep(WorldState& state) {
  Status outcome =
      Refusal(StatusCode::kCancelled,
              "the step was cancelled after {} of its frames; they stand, as does all before them",
              state.step->frames_run);
  state.world.impl().prepared.reset();
  state.recorder.NoteCancellation(state.world);
  EndStep(state, outcome);
  return outcome;
}

void RunRealTimeFrame(WorldState& state, Micros delta) {
  state.LimitEvents();
  state.meter.RunFrame(state.world, delta);
  ++state.sequence;
  state.Publish(state.world.events);
  state.recorder.NoteFrame(state.world, delta);
}

}  // namespace tickwell::calls
