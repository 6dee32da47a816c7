#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calls/job.h"
#include "engine/hosting.h"
#include "host/calendar.h"
#include "host/context.h"
#include "host/listing.h"
#include "host/open_world.h"
#include "host/real_time_clock.h"
#include "host/recording_buffers.h"
#include "host/storage_scheduler.h"
#include "host/strand.h"
#include "host/subscribers.h"

namespace tickwell::host {

// Runs one world's jobs and its real-time frames, all on one strand. Jobs run in the order they
// came, but one that needs more than a Slice goes to the back between its tries, and an urgent one
// goes ahead of a backlog.
//
// Nothing leaves it before the changes that it shows are stored. Its public functions may be called
// from any thread, but for those that say otherwise.
class HostedWorld : public std::enable_shared_from_this<HostedWorld> {
 public:
  // If `opened` is an error, the world starts closed with it, and tries again if it is transient.
  static std::shared_ptr<HostedWorld> Start(const Context& context, const std::string& name,
                                            Result<OpenedWorld> opened);
  HostedWorld(const Context& context, const std::string& name);

  // Catches up on any downtime, and lets real time run. Until then it only takes jobs. Call it
  // once.
  void StartClock();

  void Submit(calls::Job job, Done done, IsAbandoned is_abandoned = {});

  // Holds up all jobs and frames for good, and calls `on_idle` when its files are at rest.
  void Suspend(std::function<void()> on_idle);
  // Also frees the world, and ends every job and watch, and all later ones, with `reason`.
  void Close(Status reason, std::function<void()> on_idle);

  Listing& listing() { return listing_; }

  // Runs the function between two frames, perhaps in the middle of a long step.
  void OnStrand(std::function<void()> function);

  // The rest are for use on the strand.

  // Like OnStrand, for work that can wait for calls and frames.
  void WithLowPriority(std::function<void()> function);

  // The world, or why it was closed.
  Result<const calls::WorldState*> State() const;
  // How often a failed disk has taken the world back to an earlier state.
  std::uint64_t rollbacks() const { return rollbacks_; }
  // Calls `done` when the present state may be shown, or with the reason why it never may.
  void WhenSafe(Done done);

  // All of these hear of a rollback or a closing too.
  Waiters& change_waiters() { return change_waiters_; }
  Waiters& event_waiters() { return event_waiters_; }
  // The world must be open.
  ChangeIndex::Handle Subscribe(const std::vector<EntityId>& ids, std::vector<std::string> keys,
                                std::function<void()> on_news);
  AreaIndex::Handle SubscribeToArea(Area area, std::function<void()> on_news);
  Result<const AreaUpdate*> UpdateArea(AreaSubscription& subscription, const Area::Admit& admit);
  // The world must be open while the result lives.
  Slice BeginSlice(Tries* tries = nullptr) const {
    return {state_->world, state_->free_memory(), tries};
  }
  // For work outside jobs and frames that may have taken memory.
  void RecountMemory() { state_->quota->Recount(*state_); }

  std::shared_ptr<RecordingBuffer> Follow(std::uint32_t hash_interval);

  // Null unless it has a journal.
  journal::WorldStore* store() { return store_.get(); }

 private:
  struct QueuedJob {
    calls::Job job;  // Until it has run.
    Done done;
    IsAbandoned is_abandoned;
    WallTime arrival;
    Tries tries;
    std::chrono::nanoseconds spent{};  // By its step in earlier turns.
    bool has_records = false;          // From earlier turns, which may be stored without the rest.
    bool has_transactions = false;

    bool IsAbandonedBeforeStart() const {
      return job && !has_records && is_abandoned && is_abandoned();
    }
    Status RefusalFor(const Status& not_stored) const;
  };

  // Posts the handler to the strand, if the world still exists. A timer must not keep it alive.
  std::function<void()> WeakCallback(void (HostedWorld::*handler)());

  void RunFirstCall();
  bool ChooseFirstCall();
  std::optional<Status> RunTurn(QueuedJob& call, WallTime start);
  void DropAbandonedCalls();

  void LetRealTimeRun();
  void RunDueFrame();
  void TryCatchUpFrame();
  void TryRealTimeFrame();
  FrameOutcome TryFrame(Micros delta);
  void EndFrameTurn(WallTime start);
  void PostFrameIfOwed();

  void RecordChanges(WallTime start);
  void AfterTurn();
  void ExpireRequestIds();
  void OnRequestIdsDue();
  void UpdateRecorder();
  void NotifyAll();
  void RunDueStorageWork();
  Done AfterStoring(Done done);
  void StopWork(std::function<void()> on_idle);

  // These are in hosted_world_lifecycle.cpp.
  void Install(Result<OpenedWorld> opened);
  void Begin();
  void TakeUpPresentRules();
  void EndBrokenStep();
  void SetProblem(const Status& problem);
  void RollBack(const Status& refusal);
  void EndBegunCalls(const Status& refusal);
  void RetryLater();
  void Retry();
  void EndEverything(const Status& reason);

  const Context context_;  // A copy, since work that is under way may outlast the host.
  const std::string name_;
  Strand strand_;
  Listing listing_;

  // These belong to the strand.
  std::optional<calls::WorldState> state_;  // While it is open.
  Status reason_closed_;
  int suspensions_ = 0;
  std::deque<QueuedJob> calls_;
  bool is_first_call_posted_ = false;
  std::optional<RealTimeClock> real_time_;
  bool is_clock_started_ = false;
  bool is_frame_posted_ = false;
  bool is_frame_held_up_ = false;  // By a fast-forward.
  Calendar calendar_;
  std::optional<WorldLog> log_;
  std::unique_ptr<Timer> expiry_timer_;  // Of request ids.
  std::optional<WallTime> expiry_due_;
  std::chrono::nanoseconds unrecorded_work_{};

  std::shared_ptr<journal::WorldStore> store_;
  std::shared_ptr<StorageScheduler> scheduler_;  // While its changes are stored.
  // What a scheduler starts from.
  journal::JournalTail tail_;
  Backlog backlog_;
  std::optional<std::uint64_t> last_safe_record_;      // After a failure of the journal.
  std::optional<calls::RunningStep> unfinished_step_;  // While it is read-only.
  std::uint64_t rollbacks_ = 0;
  std::unique_ptr<Timer> retry_timer_;
  std::chrono::seconds retry_delay_{};

  RecordingBuffers recordings_;
  Subscribers subscribers_;
  Waiters change_waiters_;
  Waiters event_waiters_;
  std::pair<std::uint64_t, std::uint64_t> observed_moment_;  // A sequence and a tick.
  std::uint64_t observed_events_ = 0;
};

}  // namespace tickwell::host
