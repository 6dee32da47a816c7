#include "host/hosted_world.h"

#include <algorithm>
#include <tuple>

#include "calls/job.h"
#include "common/refusals.h"
#include "engine/hosting.h"

namespace tickwell::host {
namespace {

// A step that has run this long is cancelled when its caller leaves or an urgent call comes, or a
// mistyped count could keep a world busy for days. A shorter one runs whole, so a lost connection
// can't split a lockstep frame.
constexpr std::chrono::seconds kLongStep(1);

Status CallerLeft() { return {StatusCode::kCancelled, "the caller left before the call began"}; }

}  // namespace

Status HostedWorld::QueuedJob::RefusalFor(const Status& not_stored) const {
  if (!has_records) return not_stored;
  if (has_transactions) {
    return Refusal(StatusCode::kUnavailable,
                   "{}; the transactions that were stored before stand, so repeat the call with "
                   "its request ids",
                   not_stored.message());
  }
  return Refusal(not_stored.code(),
                 "{}; the frames of this step that were stored before stand, so look at the tick",
                 not_stored.message());
}

HostedWorld::HostedWorld(const Context& context, const std::string& name)
    : context_(context),
      name_(name),
      strand_(context.io, context.clock),
      listing_(name),
      calendar_(context.clock) {}

void HostedWorld::StartClock() {
  OnStrand([this] {
    is_clock_started_ = true;
    LetRealTimeRun();
  });
}

void HostedWorld::Submit(calls::Job job, Done done, IsAbandoned is_abandoned) {
  OnStrand(
      [this, call = QueuedJob{std::move(job), std::move(done), std::move(is_abandoned)}]() mutable {
        if (!state_) {
          call.done(reason_closed_);
          return;
        }
        call.arrival = context_.clock.Now();
        call.has_transactions = call.job.has_transactions();
        calls_.push_back(std::move(call));
        RunFirstCall();
      });
}

void HostedWorld::Suspend(std::function<void()> on_idle) {
  OnStrand([this, on_idle = std::move(on_idle)] { StopWork(on_idle); });
}

// These keep the world alive until the function has run.
void HostedWorld::OnStrand(std::function<void()> function) {
  strand_.Post([self = shared_from_this(), function = std::move(function)] { function(); });
}

void HostedWorld::WithLowPriority(std::function<void()> function) {
  strand_.PostLowPriority(
      [self = shared_from_this(), function = std::move(function)] { function(); });
}

Result<const calls::WorldState*> HostedWorld::State() const {
  if (!state_) return reason_closed_;
  return &*state_;
}

void HostedWorld::WhenSafe(Done done) {
  if (scheduler_) {
    scheduler_->AwaitSafe(AfterStoring(std::move(done)));
    return;
  }
  listing_.SetOverview(Listing::OverviewOf(*state_));
  done({});
}

ChangeIndex::Handle HostedWorld::Subscribe(const std::vector<EntityId>& ids,
                                           std::vector<std::string> keys,
                                           std::function<void()> on_news) {
  auto subscription = subscribers_.entities.Subscribe(ids, std::move(keys), std::move(on_news));
  subscribers_.NoteChanges(*state_);
  return subscription;
}

AreaIndex::Handle HostedWorld::SubscribeToArea(Area area, std::function<void()> on_news) {
  auto subscription = subscribers_.areas.Subscribe(std::move(area), std::move(on_news));
  subscribers_.NoteChanges(*state_);
  return subscription;
}

Result<const AreaUpdate*> HostedWorld::UpdateArea(AreaSubscription& subscription,
                                                  const Area::Admit& admit) {
  const Slice slice = BeginSlice(&subscription.tries);
  return subscribers_.areas.Update(subscription, state_->world, admit);
}

std::shared_ptr<RecordingBuffer> HostedWorld::Follow(std::uint32_t hash_interval) {
  std::shared_ptr<RecordingBuffer> buffer = recordings_.Add(hash_interval, context_.memory);
  UpdateRecorder();
  return buffer;
}

std::function<void()> HostedWorld::WeakCallback(void (HostedWorld::*handler)()) {
  return [world = weak_from_this(), handler] {
    if (const auto self = world.lock()) self->OnStrand([self, handler] { (*self.*handler)(); });
  };
}

void HostedWorld::RunFirstCall() {
  if (suspensions_ > 0 || calls_.empty() || is_first_call_posted_ || !ChooseFirstCall()) return;
  const WallTime start = context_.clock.Now();
  const std::uint64_t sequence = state_->sequence;
  const std::optional<Status> outcome = RunTurn(calls_.front(), start);
  RecordChanges(start);
  if (outcome) {
    WhenSafe([call = std::move(calls_.front()), outcome](const Status& stored) {
      call.done(stored.ok() ? *outcome : call.RefusalFor(stored));
    });
    calls_.pop_front();
  } else {
    calls_.front().has_records |= state_->step || state_->sequence != sequence;
    if (!state_->step) std::ranges::rotate(calls_, calls_.begin() + 1);
    DropAbandonedCalls();
  }
  AfterTurn();
  if (calls_.empty()) return;
  is_first_call_posted_ = true;
  const auto go_on = [this] {
    is_first_call_posted_ = false;
    RunFirstCall();
  };
  if (outcome) {
    OnStrand(go_on);
  } else {
    WithLowPriority(go_on);
  }
}

// Returns whether the first call may run now. During a catch-up only urgent ones do, so that none
// sees the world in the past. The others wait for a short one, and are refused during a long one.
bool HostedWorld::ChooseFirstCall() {
  if (state_->step) return true;
  const bool is_catching_up = calendar_.IsCatchingUp(*state_);
  if (!is_catching_up && context_.clock.Now() - calls_.front().arrival < kLongStep) return true;
  const auto is_urgent = [](const QueuedJob& call) { return call.job.is_urgent(); };
  if (const auto urgent = std::ranges::find_if(calls_, is_urgent); urgent != calls_.end()) {
    std::rotate(calls_.begin(), urgent, urgent + 1);
    return true;
  }
  if (const Status progress = calendar_.CheckCaughtUp(*state_); !progress.ok()) {
    for (const QueuedJob& call : std::exchange(calls_, {})) call.done(progress);
  }
  return !is_catching_up;
}

// Returns nothing while the call is unfinished, or has frames left.
std::optional<Status> HostedWorld::RunTurn(QueuedJob& call, WallTime start) {
  if (call.IsAbandonedBeforeStart()) return CallerLeft();
  if (call.job) {
    const Slice slice = BeginSlice(&call.tries);
    const Status outcome = call.job(*state_);
    if (IsUnfinished(outcome)) return std::nullopt;
    call.job = {};
    TICKWELL_RETURN_IF_ERROR(outcome);
  }
  std::chrono::nanoseconds spent{};
  while (state_->step && spent < kTurn) {
    const Slice slice = BeginSlice();
    const Status outcome = calls::TryStepFrame(*state_);
    if (!outcome.ok() && !IsUnfinished(outcome)) return calls::EndStepEarly(*state_, outcome);
    spent = context_.clock.Now() - start;
  }
  if (!state_->step) return Status();
  call.spent += spent;
  if (call.spent < kLongStep) return std::nullopt;
  const auto ends_step = [&](const QueuedJob& other) { return other.job.EndsLongStep(*state_); };
  const bool must_stop =
      (call.is_abandoned && call.is_abandoned()) || std::ranges::any_of(calls_, ends_step);
  return must_stop ? std::optional(calls::CancelStep(*state_)) : std::nullopt;
}

// Drops the queued calls whose callers left, so they hold no memory or queue slot during a step.
void HostedWorld::DropAbandonedCalls() {
  std::erase_if(calls_, [](const QueuedJob& call) {
    const bool is_left = call.IsAbandonedBeforeStart();
    if (is_left) call.done(CallerLeft());
    return is_left;
  });
}

void HostedWorld::LetRealTimeRun() {
  if (!is_clock_started_ || suspensions_ > 0 || !state_ || !state_->read_only_reason.ok()) return;
  calendar_.EndDowntime(*state_);
  AfterTurn();
  RunDueFrame();
}

// Real time counts during a catch-up or a fast-forward, and the frame after it covers that.
void HostedWorld::RunDueFrame() {
  if (suspensions_ > 0 || !state_) return;
  is_frame_held_up_ = state_->step.has_value();
  if (is_frame_held_up_) return;
  const bool was_catching_up = calendar_.IsCatchingUp(*state_);
  if (was_catching_up) TryCatchUpFrame();
  if (!calendar_.IsCatchingUp(*state_)) TryRealTimeFrame();
  if (was_catching_up) RunFirstCall();
}

void HostedWorld::TryCatchUpFrame() {
  const WallTime start = context_.clock.Now();
  const Micros delta = calendar_.NextFrame(state_->world);
  if (TryFrame(delta) != FrameOutcome::kUnfinished) calendar_.NoteFrame(delta);
  EndFrameTurn(start);
}

void HostedWorld::TryRealTimeFrame() {
  const std::optional<Pacer::Frame> frame = real_time_->NextFrame();
  if (!frame) return;
  if (frame->is_overrun) state_->meter.CountOverrun();
  const WallTime start = context_.clock.Now();
  real_time_->NoteTry(TryFrame(frame->delta));
  EndFrameTurn(start);
}

// A frame that has no caller cannot be refused. So without memory for its slices, it runs whole.
FrameOutcome HostedWorld::TryFrame(Micros delta) {
  delta = std::min(delta, kMaxTime - state_->world.time());
  {
    const Slice slice = BeginSlice();
    const Status outcome = calls::TryRealTimeFrame(*state_, delta);
    if (IsUnfinished(outcome)) return FrameOutcome::kUnfinished;
    if (outcome.ok()) return slice.is_overlong() ? FrameOutcome::kRanTooLong : FrameOutcome::kRan;
  }
  std::ignore = calls::TryRealTimeFrame(*state_, delta);
  return FrameOutcome::kRanTooLong;
}

void HostedWorld::EndFrameTurn(WallTime start) {
  RecordChanges(start);
  if (!scheduler_) listing_.SetOverview(Listing::OverviewOf(*state_));
  AfterTurn();
}

void HostedWorld::PostFrameIfOwed() {
  const bool is_owed =
      is_frame_held_up_ || calendar_.IsCatchingUp(*state_) || real_time_->is_behind();
  if (!is_owed || state_->step || std::exchange(is_frame_posted_, true)) return;
  WithLowPriority([this] {
    is_frame_posted_ = false;
    RunDueFrame();
  });
}

void HostedWorld::RecordChanges(WallTime start) {
  state_->recorder.End(state_->sequence);
  std::vector<v1::ChangeRecord> records = state_->recorder.Take();
  // Time spent on checkpoints counts toward the cost of a replay, which must redo that work.
  if (!records.empty() || HasCheckpoints(state_->world))
    unrecorded_work_ += context_.clock.Now() - start;
  if (records.empty()) return;
  const google::protobuf::Timestamp date = calendar_.Stamp(real_time_->lag());
  const Micros downtime_owed = calendar_.DowntimeOwed(*state_);
  for (v1::ChangeRecord& record : records) {
    *record.mutable_made_at() = date;
    record.set_downtime_owed(downtime_owed);
    recordings_.Append(record, context_.limits);
  }
  if (scheduler_) scheduler_->Append(records, unrecorded_work_);
  unrecorded_work_ = {};
  UpdateRecorder();
}

// Updates the clock, log, quota, listing, watchers and storage after a job or a frame.
void HostedWorld::AfterTurn() {
  if (is_clock_started_) real_time_->Update(*state_);
  calendar_.FollowClock(*state_);
  state_->downtime_owed = calendar_.DowntimeOwed(*state_);
  state_->lag = calendar_.owed() + real_time_->lag();
  PostFrameIfOwed();
  log_->Update(*state_, real_time_->lag());
  ExpireRequestIds();
  RecountMemory();
  listing_.SetUsage(*state_, calendar_.CheckCaughtUp(*state_));
  const std::pair moment(state_->sequence, state_->world.tick());
  subscribers_.NoteChanges(*state_);
  if (std::exchange(observed_moment_, moment) != moment) change_waiters_.NotifyAll();
  if (std::exchange(observed_events_, state_->log.end()) != state_->log.end())
    event_waiters_.NotifyAll();
  RunDueStorageWork();
}

// With a timer, so that a world which falls idle gives their memory back too.
void HostedWorld::ExpireRequestIds() {
  const auto due = state_->requests.Expire(context_.clock.Now(), context_.request_id_lifetime);
  if (std::exchange(expiry_due_, due) == due || !due) return;
  if (!expiry_timer_) expiry_timer_ = context_.clock.MakeTimer();
  expiry_timer_->FireAt(*due, WeakCallback(&HostedWorld::OnRequestIdsDue));
}

void HostedWorld::OnRequestIdsDue() {
  if (suspensions_ == 0 && state_) AfterTurn();
}

void HostedWorld::UpdateRecorder() {
  if (scheduler_ || !recordings_.empty()) {
    state_->recorder.TurnOn(recordings_.CostlyHashInterval());
  } else {
    state_->recorder.TurnOff();
  }
}

void HostedWorld::NotifyAll() {
  subscribers_.MarkAll();
  change_waiters_.NotifyAll();
  event_waiters_.NotifyAll();
}

void HostedWorld::RunDueStorageWork() {
  if (!scheduler_ || suspensions_ > 0) return;
  if (scheduler_->IsSyncDue()) scheduler_->Sync(AfterStoring([](const Status& /*outcome*/) {}));
  scheduler_->RunDueWork(*state_, calendar_);
}

// Wraps what waits for the present state to be stored.
Done HostedWorld::AfterStoring(Done done) {
  return [self = shared_from_this(), overview = Listing::OverviewOf(*state_),
          rollbacks = rollbacks_, done = std::move(done)](const Status& stored) {
    if (stored.ok()) {
      self->listing_.SetOverview(overview);
      done(stored);
      return;
    }
    const Status refusal = RefusalOfChanges(self->name_, stored);
    self->OnStrand([self, refusal, rollbacks] {
      if (self->rollbacks_ == rollbacks) self->RollBack(refusal);
    });
    done(refusal);
  };
}

void HostedWorld::StopWork(std::function<void()> on_idle) {
  ++suspensions_;
  real_time_->Stop();
  retry_timer_.reset();
  expiry_timer_.reset();
  expiry_due_.reset();
  if (scheduler_) {
    scheduler_->Close(std::move(on_idle));
  } else {
    on_idle();
  }
}

}  // namespace tickwell::host
