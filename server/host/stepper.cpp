#include "host/stepper.h"

#include <utility>

#include "engine/state_hash.h"
#include "engine/step.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

// How long a step keeps its thread before other worlds, and this one's watchers, get a turn.
constexpr std::chrono::milliseconds kSlice(2);

// A step that is this long already stops when its caller goes, or a slip of the hand could keep a
// world busy for days. A shorter one runs whole, so a lost connection can't split a lockstep frame.
constexpr std::chrono::seconds kLongStep(1);

}  // namespace

Stepper::Stepper(const v1::StepRequest& request, v1::StepResponse& response, wire::ReplyRoom room,
                 IsAbandoned is_abandoned)
    : command_{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
               .frames = request.frames() > 0 ? request.frames() : 1},
      with_hash_(request.with_hash()),
      response_(&response),
      room_(room),
      is_abandoned_(std::move(is_abandoned)) {}

Status Stepper::Check(const WorldState& state) const {
  TICKWELL_RETURN_IF_ERROR(CheckStep(state.world, command_));
  if (state.pace.clock != v1::CLOCK_REALTIME_) return {};
  return {StatusCode::kFailedPrecondition,
          "the world runs in real time; set its clock to manual before stepping"};
}

std::optional<Status> Stepper::Continue(WorldState& state) {
  for (const auto end = spent_ + kSlice; frames_run_ < command_.frames && spent_ < end;
       ++frames_run_) {
    spent_ += state.meter.RunFrame(state.world, command_.delta);
    wire::AddEvents(state.world.events, *response_, room_);
    state.Publish(state.world.events);
  }
  if (frames_run_ == command_.frames) {
    if (with_hash_) response_->set_hash(StateHash(state.world));
    return Status();
  }
  if (spent_ < kLongStep || !is_abandoned_ || !is_abandoned_()) return std::nullopt;
  return Refusal(
      StatusCode::kCancelled,
      "the step was cancelled after {} of its frames; they stand, as does all before them",
      frames_run_);
}

Job StepJob(const v1::StepRequest& request, v1::StepResponse& response, IsAbandoned is_abandoned) {
  return Once(request, response,
              [stepper = Stepper(request, response, {}, std::move(is_abandoned)),
               has_begun = false](WorldState& state) mutable -> std::optional<Status> {
                if (!std::exchange(has_begun, true)) {
                  TICKWELL_RETURN_IF_ERROR(stepper.Check(state));
                  ++state.sequence;
                }
                return stepper.Continue(state);
              });
}

}  // namespace tickwell::host
