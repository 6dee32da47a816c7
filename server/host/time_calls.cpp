// These only record how time is to pass. After every job, the hosted world starts or stops its
// real-time clock to match.
#include "host/calls.h"

namespace tickwell::host {
namespace {

constexpr double kMinTimeScale = 0.001;
constexpr double kMaxTimeScale = 1'000'000;

}  // namespace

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
  if (!v1::Clock_IsValid(request.clock())) {
    return InvalidArgument("clock: {} is no clock; use CLOCK_MANUAL or CLOCK_REALTIME",
                           static_cast<int>(request.clock()));
  }
  const double scale = request.has_time_scale() ? request.time_scale() : state.pace.time_scale;
  const bool is_in_range = scale >= kMinTimeScale && scale <= kMaxTimeScale;
  if (!is_in_range) {
    return InvalidArgument("time_scale: {} is out of range; use {} to {}, or pause the world",
                           scale, kMinTimeScale, kMaxTimeScale);
  }
  if (request.clock() != v1::CLOCK_UNSPECIFIED) state.pace.clock = request.clock();
  state.pace.time_scale = scale;
  return {};
}

}  // namespace tickwell::host
