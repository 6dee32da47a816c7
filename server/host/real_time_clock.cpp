#include "host/real_time_clock.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/commands.h"
#include "engine/types.h"

namespace tickwell::host {

using std::chrono::microseconds;

Micros Rescale(Micros time, double old_scale, double new_scale) {
  const double scaled = static_cast<double>(time) / old_scale * new_scale;
  return static_cast<Micros>(std::min(scaled, static_cast<double>(kMaxTime)));
}

Pacer::Pacer(WallTime origin, std::uint32_t tick_rate, std::uint64_t tick)
    : period_zero_(origin - microseconds(DurationOfFrames(tick_rate, 0, tick % tick_rate))),
      tick_rate_(tick_rate),
      period_(tick % tick_rate) {}

WallTime Pacer::NextDeadline() const {
  return period_zero_ + microseconds(DurationOfFrames(tick_rate_, 0, period_ + 1));
}

std::optional<Pacer::Frame> Pacer::TakeFrame(WallTime now, double time_scale) {
  if (now < NextDeadline()) return std::nullopt;
  // The inverse of DurationOfFrames: how many periods have ended.
  const auto elapsed = static_cast<std::uint64_t>((now - period_zero_) / microseconds(1));
  const std::uint64_t periods = ((elapsed + 1) * tick_rate_ - 1) / kSecond - period_;

  const double scaled =
      static_cast<double>(DurationOfFrames(tick_rate_, period_, periods)) * time_scale + carry_;
  const auto delta = static_cast<Micros>(scaled);
  carry_ = scaled - static_cast<double>(delta);
  period_ += periods;
  return Frame{.delta = delta, .is_overrun = periods > 1};
}

void RealTimeClock::Update(const calls::WorldState& state) {
  const World& world = state.world;
  const bool is_real_time = state.clock_setting.clock == v1::CLOCK_REALTIME_ &&
                            world.time() < kMaxTime && state.read_only_reason.ok();
  if (!is_real_time) {
    Stop();
    return;
  }
  if (pacer_ && pacer_->tick_rate() != world.tick_rate()) {
    pacer_.reset();
    timer_.reset();
  }
  if (const double scale = state.clock_setting.time_scale; scale != time_scale_) {
    owed_ = Rescale(owed_, std::exchange(time_scale_, scale), scale);
    attempt_.reset();
  }
  if (!pacer_) {
    paused_at_ = clock_.Now();
    pacer_.emplace(paused_at_, world.tick_rate(), world.tick());
  }
  if (world.paused && timer_) {
    paused_at_ = clock_.Now();
    timer_.reset();
  } else if (!world.paused && !timer_) {
    pacer_->Postpone(clock_.Now() - paused_at_);
    timer_ = clock_.MakeTimer();
    timer_->FireAt(pacer_->NextDeadline(), on_due_);
  }
}

void RealTimeClock::Stop() {
  pacer_.reset();
  timer_.reset();
  owed_ = 0;
  attempt_.reset();
}

std::optional<Pacer::Frame> RealTimeClock::NextFrame() {
  // The timer may have been set before the clock was stopped or restarted.
  if (!timer_) return std::nullopt;
  const WallTime now = clock_.Now();
  const std::optional<Pacer::Frame> due = pacer_->TakeFrame(now, time_scale_);
  timer_->FireAt(pacer_->NextDeadline(), on_due_);
  if (!due && !is_behind()) return std::nullopt;
  const bool is_overrun = due && (due->is_overrun || owed_ > 0);
  if (due) owed_ = std::min(owed_ + due->delta, kMaxTime);
  if (!attempt_) attempt_ = {std::min(owed_, max_delta_), now};
  return Pacer::Frame{attempt_->delta, is_overrun};
}

// Only frames that need several tries get shorter. The cost of any other does not follow its
// length.
void RealTimeClock::NoteTry(FrameOutcome outcome) {
  const bool has_run = outcome != FrameOutcome::kUnfinished;
  const auto period = std::chrono::microseconds(kSecond / pacer_->tick_rate());
  const auto patience = std::max<std::chrono::microseconds>(period, std::chrono::milliseconds(100));
  const Attempt attempt = *attempt_;
  attempt_->is_first_try = false;
  if (has_run) {
    owed_ -= attempt.delta;
    attempt_.reset();
  }
  if (has_run ? outcome == FrameOutcome::kRanTooLong : clock_.Now() - attempt.start > patience) {
    max_delta_ = std::max(attempt.delta / 2, kShortestPeriod);
    attempt_.reset();
  } else if (has_run && attempt.is_first_try) {
    max_delta_ = std::min(2 * max_delta_, kMaxTime);
  }
}

}  // namespace tickwell::host
