// How a hosted world opens and closes, and what becomes of it while its disk fails:
//
//   open --a write fails--> read-only, as of its last stored change --a write works--> open
//   closed, since its files could not be read --they can--> read-only or open
#include <algorithm>
#include <functional>
#include <utility>

#include "calls/job.h"
#include "host/hosted_world.h"
#include "host/log.h"

namespace tickwell::host {
namespace {

constexpr std::chrono::seconds kRetryDelay(1);
// Reading a whole world is slow, so the delay for that doubles up to this.
constexpr std::chrono::seconds kLongestRetryDelay(16);

}  // namespace

std::shared_ptr<HostedWorld> HostedWorld::Start(const Context& context, const std::string& name,
                                                Result<OpenedWorld> opened) {
  auto world = std::make_shared<HostedWorld>(context, name);
  world->real_time_.emplace(context.clock, world->WeakCallback(&HostedWorld::RunDueFrame));
  world->Install(std::move(opened));
  world->OnStrand([&self = *world] { self.Begin(); });
  return world;
}

void HostedWorld::Close(Status reason, std::function<void()> on_idle) {
  OnStrand([this, reason = std::move(reason), on_idle = std::move(on_idle)] {
    listing_.SetProblem(reason);
    EndEverything(reason);
    StopWork(on_idle);
  });
}

void HostedWorld::Install(Result<OpenedWorld> opened) {
  if (!opened.ok()) {
    SetProblem(opened.status());
    EndEverything(opened.status());
    return;
  }
  calls::WorldState& state = state_.emplace(std::move(opened->state));
  state.meter =
      calls::FrameMeter([&clock = context_.clock] { return clock.Now(); }, context_.on_frame);
  state.on_events = [this](std::span<const Event> events) {
    subscribers_.NoteEvents(*state_, events);
  };
  state.earliest_stored_tick = [this] { return store_ ? store_->earliest_tick() : std::nullopt; };
  context_.LimitEventsOf(state);
  if (!state.quota) state.quota = context_.NewQuota();
  state.quota->Recount(state);
  log_.emplace(state);
  listing_.SetUsage(state, {});
  listing_.SetOverview(Listing::OverviewOf(state));
  SetProblem(state.read_only_reason);

  // Without a new store, keep the old one: even after a failure it has the history.
  if (opened->store) store_ = std::move(opened->store);
  tail_ = opened->tail;
  backlog_ = opened->backlog;
  if (opened->lived_until)
    calendar_.Load(*opened->lived_until, state.downtime_owed, opened->was_running);
}

void HostedWorld::Begin() {
  if (suspensions_ > 0) return;
  if (!state_ || !state_->read_only_reason.ok()) {
    // Reads need not wait for a step that can have no more frames for now.
    if (state_) unfinished_step_ = std::exchange(state_->step, std::nullopt);
    RetryLater();
    return;
  }
  if (store_) {
    scheduler_ = std::make_shared<StorageScheduler>(context_, store_, backlog_,
                                                    std::bind_front(&Strand::Post, strand_),
                                                    WeakCallback(&HostedWorld::RunDueStorageWork));
  }
  UpdateRecorder();
  if (state_->format_version() != kFormatVersion) TakeUpPresentRules();
  if (state_->step) EndBrokenStep();
  AfterTurn();
  LetRealTimeRun();
  RunFirstCall();
}

// Switches a world from an earlier format version to the present one, and records the switch so
// that a replay makes it at the same point.
void HostedWorld::TakeUpPresentRules() {
  const WallTime start = context_.clock.Now();
  state_->SwitchTo(kFormatVersion);
  state_->recorder.NoteNewVersion(state_->world);
  RecordChanges(start);
}

// Deals with a step that was cut short. After a crash, it goes on like any step whose caller has
// left. After a rollback it is cancelled, since its caller was refused and expects no more frames.
void HostedWorld::EndBrokenStep() {
  const Done ignore = [](const Status& /*outcome*/) {};
  calls_.push_front(rollbacks_ > 0
                        ? QueuedJob{.job = calls::CancelStep, .done = ignore}
                        : QueuedJob{.done = ignore, .is_abandoned = [] { return true; }});
}

// Logs it too, unless it is the same as before.
void HostedWorld::SetProblem(const Status& problem) {
  if (!problem.ok() && problem.message() != listing_.Get().problem())
    Log().error("{}", problem.message());
  listing_.SetProblem(problem);
}

// The world is now ahead of its disk. It goes back to what is stored.
void HostedWorld::RollBack(const Status& refusal) {
  if (!scheduler_ || suspensions_ > 0) return;
  StopWork([self = shared_from_this(), this, refusal] {
    if (!state_ || --suspensions_ > 0) return;
    scheduler_.reset();
    ++rollbacks_;
    last_safe_record_ = store_->journal().last_safe_record();
    EndBegunCalls(refusal);
    recordings_.EndAll(refusal);
    // Free the world first, so that two copies are never in memory.
    state_.reset();
    Result<OpenedWorld> stored = ReadStoredWorld(context_, name_, *last_safe_record_);
    if (stored.ok()) stored->state.read_only_reason = refusal;
    Install(std::move(stored));
    Begin();
    NotifyAll();
    RunFirstCall();
  });
}

// What they have done so far may be gone.
void HostedWorld::EndBegunCalls(const Status& refusal) {
  if (state_->step) calls_.front().has_records = true;
  std::erase_if(calls_, [&](const QueuedJob& call) {
    if (call.has_records) call.done(call.RefusalFor(refusal));
    return call.has_records;
  });
}

void HostedWorld::RetryLater() {
  if (!state_ && !IsTransient(reason_closed_)) return;
  retry_delay_ =
      state_ ? kRetryDelay : std::clamp(2 * retry_delay_, kRetryDelay, kLongestRetryDelay);
  if (!retry_timer_) retry_timer_ = context_.clock.MakeTimer();
  retry_timer_->FireAt(context_.clock.Now() + retry_delay_, WeakCallback(&HostedWorld::Retry));
}

void HostedWorld::Retry() {
  if (suspensions_ > 0) return;
  const bool was_closed = !state_;
  if (was_closed)
    Install(ReadStoredWorld(context_, name_, last_safe_record_.value_or(journal::kAllRecords)));
  if (state_) {
    auto store = ReopenStore(context_, name_, tail_);
    state_->read_only_reason = store.ok() ? Status() : RefusalOfChanges(name_, store.status());
    SetProblem(state_->read_only_reason);
    if (!was_closed) state_->step = std::exchange(unfinished_step_, std::nullopt);
    if (store.ok()) {
      store_ = *std::move(store);
      Log().info("world {} takes changes again", name_);
    }
  }
  Begin();
}

void HostedWorld::EndEverything(const Status& reason) {
  state_.reset();
  reason_closed_ = reason;
  for (const QueuedJob& call : std::exchange(calls_, {})) call.done(reason);
  recordings_.EndAll(reason);
  NotifyAll();
}

}  // namespace tickwell::host
