// This only accepts the step. Whoever drives the world then runs its frames: see calls/frames.h.
#include "engine/step.h"
#include "calls/handlers.h"
#include "wire/values.h"

namespace tickwell::calls {

Status HandleStep(WorldState& state, const v1::StepRequest& request, v1::StepResponse& response,
                  wire::ReplyCapacity& capacity) {
  const StepCommand command{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
                            .frames = request.frames() > 0 ? request.frames() : 1};
  TICKWELL_RETURN_IF_ERROR(CheckStep(state.world, command));
  if (state.clock_setting.clock == v1::CLOCK_REALTIME_) {
    return {StatusCode::kFailedPrecondition,
            "the world runs in real time; set its clock to manual before stepping"};
  }
  state.step = {command, request.with_hash(), &response, capacity};
  return {};
}

}  // namespace tickwell::calls
