// These only record how time is to pass. After every job, the hosted world starts or stops its
// real-time clock to match.
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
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

// A step that is this long already stops when its caller goes, or a slip of the hand could keep a
// world busy for days. A shorter one runs whole, so a lost connection can't split a lockstep frame.
constexpr std::chrono::seconds kLongStep(1);

class Stepper {
 public:
  Stepper(const v1::StepRequest& request, v1::StepResponse& response,
          std::function<bool()> is_abandoned)
      : command_{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
                 .frames = request.frames() > 0 ? request.frames() : 1},
        with_hash_(request.with_hash()),
        response_(&response),
        is_abandoned_(std::move(is_abandoned)) {}

  std::optional<Status> operator()(WorldState& state) {
    if (frames_run_ == 0) {
      TICKWELL_RETURN_IF_ERROR(Check(state));
      ++state.sequence;
    }
    RunSlice(state);
    if (frames_run_ < command_.frames) {
      if (spent_ < kLongStep || !is_abandoned_()) return std::nullopt;
      return Refusal(StatusCode::kCancelled, "the step was cancelled after {} of its frames",
                     frames_run_);
    }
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
    const std::chrono::nanoseconds end = spent_ + kStepSlice;
    for (; frames_run_ < command_.frames && spent_ < end; ++frames_run_) {
      spent_ += state.meter.RunFrame(state.world, command_.delta, events);
    }
    wire::AddEvents(events, *response_);
  }

  StepCommand command_;
  bool with_hash_;
  v1::StepResponse* response_;
  std::function<bool()> is_abandoned_;
  std::uint32_t frames_run_ = 0;
  std::chrono::nanoseconds spent_{};
};

}  // namespace

Job StepJob(const v1::StepRequest& request, v1::StepResponse& response,
            std::function<bool()> is_abandoned) {
  return Stepper(request, response, std::move(is_abandoned));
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
