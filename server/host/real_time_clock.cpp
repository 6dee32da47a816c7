#include "host/real_time_clock.h"

#include "engine/limits.h"

namespace tickwell::host {

void RealTimeClock::Update(const calls::WorldState& state) {
  const World& world = state.world;
  const bool is_real_time = state.clock_setting.clock == v1::CLOCK_REALTIME_ &&
                            world.time < kMaxTime && state.read_only_reason.ok();
  if (!is_real_time || (pacer_ && pacer_->tick_rate() != world.tick_rate())) Stop();
  if (!is_real_time) return;
  if (!pacer_) {
    paused_at_ = clock_.Now();
    pacer_.emplace(paused_at_, world.tick_rate(), world.tick);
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
}

std::optional<Pacer::Frame> RealTimeClock::TakeFrame(double time_scale) {
  // The timer may have been set before the clock was stopped or restarted.
  if (!timer_) return std::nullopt;
  const std::optional<Pacer::Frame> frame = pacer_->TakeFrame(clock_.Now(), time_scale);
  timer_->FireAt(pacer_->NextDeadline(), on_due_);
  return frame;
}

}  // namespace tickwell::host
