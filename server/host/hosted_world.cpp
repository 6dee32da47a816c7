#include "host/hosted_world.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <cstdint>
#include <utility>

#include "engine/buffers.h"
#include "engine/limits.h"

namespace tickwell::host {

HostedWorld::HostedWorld(std::string name, WorldState state, boost::asio::io_context& io,
                         WallClock& clock)
    : name_(std::move(name)), strand_(io.get_executor()), clock_(clock), state_(std::move(state)) {
  summary_.set_name(name_);
  PublishSummary();
}

// Keeps the world alive until the function has run.
template <typename Function>
void HostedWorld::OnStrand(Function function) {
  boost::asio::post(strand_, [self = shared_from_this(), function = std::move(function)]() mutable {
    function();
  });
}

void HostedWorld::Start() {
  OnStrand([this] { MatchClockToState(); });
}

void HostedWorld::Submit(Job job, Done done) {
  OnStrand([this, call = Call{std::move(job), std::move(done)}]() mutable {
    if (closed_) {
      call.done(*closed_);
      return;
    }
    calls_.push_back(std::move(call));
    if (calls_.size() == 1) RunFirstCall();
  });
}

void HostedWorld::Close(Status reason, std::function<void()> on_closed) {
  OnStrand([this, reason = std::move(reason), on_closed = std::move(on_closed)] {
    closed_ = reason;
    MatchClockToState();
    for (const Call& call : std::exchange(calls_, {})) call.done(reason);
    on_closed();
  });
}

v1::WorldSummary HostedWorld::Summary() const {
  const std::scoped_lock lock(summary_mutex_);
  return summary_;
}

void HostedWorld::RunFirstCall() {
  if (closed_) return;
  if (const std::optional<Status> outcome = calls_.front().job(state_)) {
    MatchClockToState();
    PublishSummary();
    calls_.front().done(*outcome);
    calls_.pop_front();
  }
  if (!calls_.empty()) OnStrand([this] { RunFirstCall(); });
}

void HostedWorld::MatchClockToState() {
  const World& world = state_.world;
  if (closed_ || state_.clock != v1::CLOCK_REALTIME_ || world.time == kMaxTime) {
    pacer_.reset();
    timer_.reset();
    return;
  }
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
  // The ring may be from before the clock was stopped or restarted.
  if (!timer_) return;
  if (const auto frame = pacer_->TakeFrame(clock_.Now(), state_.time_scale)) {
    if (frame->is_overrun) state_.meter.CountOverrun();
    World& world = state_.world;
    Recycle(frame_events_);
    state_.meter.RunFrame(world, std::min(frame->delta, kMaxTime - world.time), frame_events_);
    ++state_.sequence;
    PublishSummary();
    if (world.time == kMaxTime)
      spdlog::warn("world {} has lasted 100 years; its clock stops", name_);
  }
  AwaitNextFrame();
  MatchClockToState();
}

void HostedWorld::PublishSummary() {
  const std::scoped_lock lock(summary_mutex_);
  *summary_.mutable_header() = state_.Header();
  summary_.set_entity_count(static_cast<std::uint32_t>(state_.world.entities.size()));
  summary_.set_clock(state_.clock);
  summary_.set_paused(state_.world.paused);
}

}  // namespace tickwell::host
