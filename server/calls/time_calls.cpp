// These only record how time is to pass. Whoever drives the world then runs its frames to match.
#include "calls/calls.h"
#include "engine/step.h"
#include "wire/values.h"

namespace tickwell::calls {

Status Change(WorldState& state, const v1::PauseRequest& /*request*/,
              v1::PauseResponse& /*response*/, wire::ReplyRoom& /*room*/) {
  state.world.paused = true;
  return {};
}

Status Change(WorldState& state, const v1::ResumeRequest& /*request*/,
              v1::ResumeResponse& /*response*/, wire::ReplyRoom& /*room*/) {
  state.world.paused = false;
  return {};
}

Status Change(WorldState& state, const v1::SetClockRequest& request,
              v1::SetClockResponse& /*response*/, wire::ReplyRoom& /*room*/) {
  TICKWELL_RETURN_IF_ERROR(CheckClock(request.clock()));
  const double scale = request.has_time_scale() ? request.time_scale() : state.pace.time_scale;
  TICKWELL_RETURN_IF_ERROR(CheckTimeScale(scale));
  if (request.clock() != v1::CLOCK_UNSPECIFIED) state.pace.clock = request.clock();
  state.pace.time_scale = scale;
  return {};
}

Status Change(WorldState& state, const v1::StepRequest& request, v1::StepResponse& response,
              wire::ReplyRoom& room) {
  const StepCommand command{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
                            .frames = request.frames() > 0 ? request.frames() : 1};
  TICKWELL_RETURN_IF_ERROR(CheckStep(state.world, command));
  if (state.pace.clock == v1::CLOCK_REALTIME_) {
    return {StatusCode::kFailedPrecondition,
            "the world runs in real time; set its clock to manual before stepping"};
  }
  state.step = {command, request.with_hash(), &response, room};
  return {};
}

}  // namespace tickwell::calls
