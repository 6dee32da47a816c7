// These only record how time is to pass. After every job, the hosted world starts or stops its
// real-time clock to match.
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/state_hash.h"
#include "engine/step.h"
#include "host/calls.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

constexpr double kMinTimeScale = 0.001;
constexpr double kMaxTimeScale = 1'000'000;

// How long a step keeps its thread before other worlds get a turn.
constexpr std::chrono::milliseconds kStepSlice(2);

class Stepper {
 public:
  Stepper(const v1::StepRequest& request, v1::StepResponse& response)
      : command_{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
                 .frames = request.frames() > 0 ? request.frames() : 1},
        with_hash_(request.with_hash()),
        response_(&response) {}

  std::optional<Status> operator()(WorldState& state) {
    if (frames_run_ == 0) TICKWELL_RETURN_IF_ERROR(Check(state));
    RunSlice(state);
    if (frames_run_ < command_.frames) return std::nullopt;
    ++state.sequence;
    *response_->mutable_header() = state.Header();
    if (with_hash_) response_->set_hash(StateHash(state.world));
    return Status();
  }

 private:
  Status Check(const WorldState& state) const {
    TICKWELL_RETURN_IF_ERROR(CheckStep(state.world, command_));
    if (state.clock != v1::CLOCK_REALTIME_) return {};
    return {StatusCode::kFailedPrecondition,
            "the world runs in real time; set its clock to manual before stepping"};
  }

  void RunSlice(WorldState& state) {
    std::vector<Event> events;
    std::chrono::nanoseconds spent{};
    for (; frames_run_ < command_.frames && spent < kStepSlice; ++frames_run_) {
      spent += state.meter.RunFrame(state.world, command_.delta, events);
    }
    wire::AddEvents(events, *response_);
  }

  StepCommand command_;
  bool with_hash_;
  v1::StepResponse* response_;
  std::uint32_t frames_run_ = 0;
};

}  // namespace

Job StepJob(const v1::StepRequest& request, v1::StepResponse& response) {
  return Stepper(request, response);
}

Status Change(WorldState& state, const v1::PauseRequest& /*request*/,
              v1::PauseResponse& /*response*/) {
  state.world.paused = true;
  return {};
}

Status Change(WorldState& state, const v1::ResumeRequest& /*request*/,
              v1::ResumeResponse& /*response*/) {
  state.world.paused = false;
  return {};
}

Status Change(WorldState& state, const v1::SetClockRequest& request,
              v1::SetClockResponse& /*response*/) {
  if (!v1::Clock_IsValid(request.clock())) {
    return InvalidArgument("clock: {} is no clock; use CLOCK_MANUAL or CLOCK_REALTIME",
                           static_cast<int>(request.clock()));
  }
  const double scale = request.has_time_scale() ? request.time_scale() : state.time_scale;
  const bool is_in_range = scale >= kMinTimeScale && scale <= kMaxTimeScale;
  if (!is_in_range) {
    return InvalidArgument("time_scale: {} is out of range; use {} to {}, or pause the world",
                           scale, kMinTimeScale, kMaxTimeScale);
  }
  if (request.clock() != v1::CLOCK_UNSPECIFIED) state.clock = request.clock();
  state.time_scale = scale;
  return {};
}

}  // namespace tickwell::host
