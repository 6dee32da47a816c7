#include "host/hosted_world.h"

#include <algorithm>
#include <boost/asio/post.hpp>

#include "calls/frames.h"
#include "engine/limits.h"

namespace tickwell::host {
namespace {

// How long a step keeps its thread before other worlds, and this one's watchers, get a turn.
constexpr std::chrono::milliseconds kSlice(2);

// A step that is this long already stops when its caller goes, or a slip of the hand could keep a
// world busy for days. A shorter one runs whole, so a lost connection can't split a lockstep frame.
constexpr std::chrono::seconds kLongStep(1);

Status CallerLeft() { return {StatusCode::kCancelled, "the caller left before the call began"}; }

}  // namespace

std::shared_ptr<HostedWorld> HostedWorld::Start(const Context& context, const std::string& name,
                                                Result<OpenedWorld> opened) {
  auto world = std::make_shared<HostedWorld>(context, name);
  world->real_time_.emplace(context.clock, world->Ring(&HostedWorld::RunDueFrame));
  if (!opened.ok()) {
    world->reason_closed_ = opened.status();
    world->listing_.ShowProblem(opened.status());
    return world;
  }
  world->TakeState(std::move(opened->state));
  world->store_ = std::move(opened->store);
  world->down_since_ = opened->down_since;
  world->OnStrand([&self = *world, backlog = opened->backlog] { self.Begin(backlog); });
  return world;
}

HostedWorld::HostedWorld(const Context& context, const std::string& name)
    : context_(context), strand_(context.io.get_executor()), listing_(name) {}

void HostedWorld::StartClock() {
  OnStrand([this] {
    is_clock_started_ = true;
    if (suspensions_ > 0 || !state_) return;
    const Micros downtime = down_since_ ? DowntimeToRun(context_, *state_, *down_since_) : 0;
    if (downtime > 0) RunRealTimeFrame(downtime);
    AfterTurn();
  });
}

void HostedWorld::Submit(calls::Job job, Done done, IsAbandoned is_abandoned) {
  OnStrand([this, call = Call{std::move(job), std::move(done), std::move(is_abandoned)}]() mutable {
    if (!state_) {
      call.done(reason_closed_);
      return;
    }
    calls_.push_back(std::move(call));
    if (calls_.size() == 1) RunFirstCall();
  });
}

void HostedWorld::Suspend(std::function<void()> on_idle) {
  OnStrand([this, on_idle = std::move(on_idle)] { StopWork(on_idle); });
}

void HostedWorld::Close(Status reason, std::function<void()> on_idle) {
  OnStrand([this, reason = std::move(reason), on_idle = std::move(on_idle)] {
    EndEverything(reason);
    StopWork(on_idle);
  });
}

// Keeps the world alive until the function has run.
void HostedWorld::OnStrand(std::function<void()> function) {
  boost::asio::post(strand_,
                    [self = shared_from_this(), function = std::move(function)] { function(); });
}

Result<const calls::WorldState*> HostedWorld::State() const {
  if (!state_) return reason_closed_;
  return &*state_;
}

void HostedWorld::WhenSafe(Done done) {
  if (keeper_) {
    keeper_->AwaitSafe(AfterStoring(std::move(done)));
    return;
  }
  listing_.Show(Listing::FactsOf(*state_));
  done({});
}

void HostedWorld::AfterNextChange(std::weak_ptr<void> owner, std::function<void()> notify) {
  // Watches may come and go on a world that never changes.
  if (observers_.size() == observers_.capacity()) {
    std::erase_if(observers_, [](const auto& observer) { return observer.first.expired(); });
  }
  observers_.emplace_back(std::move(owner), std::move(notify));
}

std::shared_ptr<Follower> HostedWorld::Follow(std::uint32_t hash_interval) {
  std::shared_ptr<Follower> follower = followers_.Add(hash_interval);
  MatchRecorder();
  return follower;
}

// For timers, which must not keep the world alive.
std::function<void()> HostedWorld::Ring(void (HostedWorld::*handler)()) {
  return [world = weak_from_this(), handler] {
    if (const auto self = world.lock()) self->OnStrand([self, handler] { (*self.*handler)(); });
  };
}

void HostedWorld::TakeState(calls::WorldState state) {
  state.meter =
      calls::FrameMeter([&clock = context_.clock] { return clock.Now(); }, context_.on_frame);
  if (!state.allowance) state.allowance = context_.NewAllowance();
  state.allowance->Settle(state);
  listing_.ShowUsage(state);
  log_.emplace(state);
  listing_.Show(Listing::FactsOf(state));
  listing_.ShowProblem(state.refusal_of_changes);
  state_ = std::move(state);
}

void HostedWorld::Begin(Backlog backlog) {
  if (store_) {
    const Executor on_strand = [strand = strand_](auto task) {
      boost::asio::post(strand, std::move(task));
    };
    keeper_ = std::make_shared<WorldKeeper>(context_, store_, backlog, on_strand,
                                            Ring(&HostedWorld::TendStore));
  }
  MatchRecorder();
  if (state_->step) {
    // The server stopped in the middle of it, so its caller has gone.
    calls_.push_back(
        {.done = [](const Status& /*outcome*/) {}, .is_abandoned = [] { return true; }});
    RunFirstCall();
    return;
  }
  AfterTurn();
}

void HostedWorld::RunFirstCall() {
  if (suspensions_ > 0 || calls_.empty()) return;
  const WallTime start = context_.clock.Now();
  const std::optional<Status> outcome = RunSlice(calls_.front(), start);
  RecordChanges(start);
  if (outcome) {
    WhenSafe([done = std::move(calls_.front().done), outcome](const Status& stored) {
      done(stored.ok() ? *outcome : stored);
    });
    calls_.pop_front();
  } else {
    DropAbandonedCalls();
  }
  if (!calls_.empty()) OnStrand([this] { RunFirstCall(); });
  AfterTurn();
}

// Returns nothing while the call has frames left.
std::optional<Status> HostedWorld::RunSlice(Call& call, WallTime start) {
  if (call.IsLeftWaiting()) return CallerLeft();
  if (call.job) TICKWELL_RETURN_IF_ERROR(std::exchange(call.job, nullptr)(*state_));
  std::chrono::nanoseconds spent{};
  while (state_->step && spent < kSlice) {
    calls::RunStepFrame(*state_);
    spent = context_.clock.Now() - start;
  }
  if (!state_->step) return Status();
  call.spent += spent;
  if (call.spent < kLongStep || !call.is_abandoned || !call.is_abandoned()) return std::nullopt;
  return calls::CancelStep(*state_);
}

// So that they hold no memory, and no place in the queue, for as long as a step lasts.
void HostedWorld::DropAbandonedCalls() {
  std::erase_if(calls_, [](const Call& call) {
    const bool is_left = call.IsLeftWaiting();
    if (is_left) call.done(CallerLeft());
    return is_left;
  });
}

void HostedWorld::RunDueFrame() {
  if (suspensions_ > 0) return;
  const std::optional<Pacer::Frame> frame = real_time_->TakeFrame(state_->pace.time_scale);
  if (!frame) return;
  if (frame->is_overrun) state_->meter.CountOverrun();
  RunRealTimeFrame(frame->delta);
  AfterTurn();
}

void HostedWorld::RunRealTimeFrame(Micros delta) {
  const WallTime start = context_.clock.Now();
  calls::RunRealTimeFrame(*state_, std::min(delta, kMaxTime - state_->world.time));
  RecordChanges(start);
  if (!keeper_) listing_.Show(Listing::FactsOf(*state_));
}

void HostedWorld::RecordChanges(WallTime start) {
  std::optional<v1::ChangeRecord> record = state_->recorder.Take();
  if (!record) return;
  record->set_sequence(state_->sequence);
  *record->mutable_made_at() = context_.Date();
  if (keeper_) keeper_->Append(*record, context_.clock.Now() - start);
  followers_.Append(*record);
  MatchRecorder();
}

// Brings all that goes by the world's state up to date with it.
void HostedWorld::AfterTurn() {
  if (is_clock_started_) real_time_->Match(*state_);
  log_->Update(*state_);
  state_->allowance->Settle(*state_);
  listing_.ShowUsage(*state_);
  const std::pair moment(state_->sequence, state_->world.tick);
  if (std::exchange(observed_moment_, moment) != moment) NotifyObservers();
  TendStore();
}

void HostedWorld::MatchRecorder() {
  if (keeper_ || !followers_.empty()) {
    state_->recorder.TurnOn(followers_.DearHashInterval());
  } else {
    state_->recorder.TurnOff();
  }
}

void HostedWorld::NotifyObservers() {
  for (const auto& [owner, notify] : std::exchange(observers_, {})) {
    if (const std::shared_ptr<void> alive = owner.lock()) notify();
  }
}

void HostedWorld::TendStore() {
  if (!keeper_ || suspensions_ > 0) return;
  if (keeper_->IsSyncDue()) keeper_->Sync(AfterStoring([](const Status& /*outcome*/) {}));
  keeper_->Tend(*state_);
}

// Wraps what waits for the present state to be stored.
Done HostedWorld::AfterStoring(Done done) {
  return [self = shared_from_this(), facts = Listing::FactsOf(*state_),
          done = std::move(done)](const Status& stored) {
    if (stored.ok()) {
      self->listing_.Show(facts);
      done(stored);
      return;
    }
    const Status refusal = RefusalOfChanges(self->listing_.Get().name(), stored);
    self->OnStrand([self, refusal] { self->FallBackToStored(refusal); });
    done(refusal);
  };
}

// The world is now ahead of its disk for good. It goes back to what is stored, and serves reads.
void HostedWorld::FallBackToStored(const Status& refusal) {
  if (!keeper_ || suspensions_ > 0) return;
  StopWork([self = shared_from_this(), this, refusal] {
    if (!state_ || --suspensions_ > 0) return;
    keeper_.reset();
    auto stored = ReopenReadOnly(context_, *store_, refusal);
    if (!stored.ok()) {
      ++suspensions_;
      EndEverything(stored.status());
      return;
    }
    if (state_->step) {
      calls_.front().done(refusal);
      calls_.pop_front();
    }
    followers_.EndAll(refusal);
    TakeState(*std::move(stored));
    NotifyObservers();
    RunFirstCall();
  });
}

void HostedWorld::StopWork(std::function<void()> on_idle) {
  ++suspensions_;
  real_time_->Stop();
  if (keeper_) {
    keeper_->Close(std::move(on_idle));
  } else {
    on_idle();
  }
}

void HostedWorld::EndEverything(const Status& reason) {
  state_.reset();
  reason_closed_ = reason;
  listing_.ShowProblem(reason);
  for (const Call& call : std::exchange(calls_, {})) call.done(reason);
  followers_.EndAll(reason);
  NotifyObservers();
}

}  // namespace tickwell::host
