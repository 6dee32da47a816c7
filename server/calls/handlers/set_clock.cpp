// This only notes how time is to pass. The host then runs frames to match.
#include "calls/handlers.h"

namespace tickwell::calls {

Status HandleSetClock(WorldState& state, const v1::SetClockRequest& request,
                      v1::SetClockResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  TICKWELL_RETURN_IF_ERROR(CheckClock(request.clock()));
  const double scale =
      request.has_time_scale() ? request.time_scale() : state.clock_setting.time_scale;
  TICKWELL_RETURN_IF_ERROR(CheckTimeScale(scale));
  if (request.clock() != v1::CLOCK_UNSPECIFIED) state.clock_setting.clock = request.clock();
  state.clock_setting.time_scale = scale;
  return {};
}

}  // namespace tickwell::calls
