#include "calls/frames.h"

#include <optional>
#include <utility>

#include "engine/state_hash.h"

namespace tickwell::calls {
namespace {

void EndStep(WorldState& state, const Status& outcome) {
  std::exchange(state.step, std::nullopt)->on_end(state, outcome);
}

}  // namespace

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
