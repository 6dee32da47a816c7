#include "host/hosted_world.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <cstdint>

#include "engine/limits.h"

namespace tickwell::host {

HostedWorld::HostedWorld(WorldState state, boost::asio::io_context& io, WallClock& clock)
    : strand_(io.get_executor()), clock_(clock), state_(std::move(state)) {
  summary_.set_name(state_->name);
  UpdateSummary();
}

void HostedWorld::Start() {
  OnStrand([this] { MatchClockToState(); });
}

void HostedWorld::Submit(Job job, Done done) {
  OnStrand([this, call = Call{std::move(job), std::move(done)}]() mutable {
    if (!state_) {
      call.done(reason_closed_);
      return;
    }
    calls_.push_back(std::move(call));
    if (calls_.size() == 1) RunFirstCall();
  });
}

void HostedWorld::Close(Status reason, std::function<void()> on_closed) {
  OnStrand([this, reason = std::move(reason), on_closed = std::move(on_closed)] {
    state_.reset();
    reason_closed_ = reason;
    MatchClockToState();
    for (const Call& call : std::exchange(calls_, {})) call.done(reason);
    NotifyObservers();
    on_closed();
  });
}

v1::WorldSummary HostedWorld::Summary() const {
  const std::scoped_lock lock(summary_mutex_);
  return summary_;
}

// Keeps the world alive until the function has run.
void HostedWorld::OnStrand(std::function<void()> function) {
  boost::asio::post(strand_,
                    [self = shared_from_this(), function = std::move(function)] { function(); });
}

Result<const WorldState*> HostedWorld::State() const {
  if (!state_) return reason_closed_;
  return &*state_;
}

void HostedWorld::AfterNextChange(std::weak_ptr<void> owner, std::function<void()> notify) {
  // Watches may come and go on a world that never changes.
  if (observers_.size() == observers_.capacity()) {
    std::erase_if(observers_, [](const auto& observer) { return observer.first.expired(); });
  }
  observers_.emplace_back(std::move(owner), std::move(notify));
}

void HostedWorld::RunFirstCall() {
  if (!state_) return;
  const std::uint64_t sequence = state_->sequence;
  const std::uint64_t tick = state_->world.tick;
  if (const std::optional<Status> outcome = calls_.front().job(*state_)) {
    MatchClockToState();
    UpdateSummary();
    calls_.front().done(*outcome);
    calls_.pop_front();
  }
  if (state_->sequence != sequence || state_->world.tick != tick) NotifyObservers();
  if (!calls_.empty()) OnStrand([this] { RunFirstCall(); });
}

void HostedWorld::MatchClockToState() {
  const bool is_real_time =
      state_ && state_->pace.clock == v1::CLOCK_REALTIME_ && state_->world.time < kMaxTime;
  if (!is_real_time || (pacer_ && pacer_->tick_rate() != state_->world.config.tick_rate)) {
    pacer_.reset();
    timer_.reset();
  }
  if (!is_real_time) return;
  const World& world = state_->world;
  if (!pacer_) {
    paused_at_ = clock_.Now();
    pacer_.emplace(paused_at_, world.config.tick_rate, world.tick);
  }
  if (world.paused && timer_) {
    paused_at_ = clock_.Now();
    timer_.reset();
  } else if (!world.paused && !timer_) {
    pacer_->Postpone(clock_.Now() - paused_at_);
    timer_ = clock_.MakeTimer();
    AwaitNextFrame();
  }
}

void HostedWorld::AwaitNextFrame() {
  timer_->RingAt(pacer_->NextDeadline(), [world = weak_from_this()] {
    if (const auto self = world.lock()) self->OnStrand([self] { self->RunDueFrame(); });
  });
}

void HostedWorld::RunDueFrame() {
  // The ring may be from before the clock was stopped or restarted, or a batch may have just made
  // the clock manual and be running its step.
  if (!timer_ || state_->pace.clock != v1::CLOCK_REALTIME_) return;
  if (const auto frame = pacer_->TakeFrame(clock_.Now(), state_->pace.time_scale)) {
    if (frame->is_overrun) state_->meter.CountOverrun();
    World& world = state_->world;
    state_->meter.RunFrame(world, std::min(frame->delta, kMaxTime - world.time));
    ++state_->sequence;
    state_->Publish(world.events);
    UpdateSummary();
    NotifyObservers();
    if (world.time == kMaxTime)
      spdlog::warn("world {} has lasted 100 years; its clock stops", state_->name);
  }
  AwaitNextFrame();
  MatchClockToState();
}

void HostedWorld::UpdateSummary() {
  const std::scoped_lock lock(summary_mutex_);
  *summary_.mutable_header() = state_->Header();
  summary_.set_entity_count(static_cast<std::uint32_t>(state_->world.entities.size()));
  summary_.set_clock(state_->pace.clock);
  summary_.set_paused(state_->world.paused);
}

void HostedWorld::NotifyObservers() {
  for (const auto& [owner, notify] : std::exchange(observers_, {})) {
    if (const std::shared_ptr<void> alive = owner.lock()) notify();
  }
}

}  // namespace tickwell::host
