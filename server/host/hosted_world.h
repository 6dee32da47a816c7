#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calls/calls.h"
#include "engine/status.h"
#include "host/context.h"
#include "host/followers.h"
#include "host/listing.h"
#include "host/open_world.h"
#include "host/real_time_clock.h"
#include "host/world_keeper.h"
#include "host/world_log.h"

namespace tickwell::host {

// Runs one world's jobs, in the order they came, and its real-time frames, all on one strand.
// Nothing leaves it before the changes that it shows are stored. Its public functions may be called
// from any thread, but for those that say otherwise.
class HostedWorld : public std::enable_shared_from_this<HostedWorld> {
 public:
  // A refusal in place of the world makes one that is closed for that reason.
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

  // The world, or why it was closed.
  Result<const calls::WorldState*> State() const;
  // Calls `done` when the present state may be shown, or with the reason why it never may.
  void WhenSafe(Done done);
  // Calls `notify` once, after the next change or closing, if `owner` still lives.
  void AfterNextChange(std::weak_ptr<void> owner, std::function<void()> notify);
  std::shared_ptr<Follower> Follow(std::uint32_t hash_interval);
  // Null unless it has a journal.
  journal::WorldStore* store() { return store_.get(); }

 private:
  struct Call {
    calls::Job job;  // Until it has run.
    Done done;
    IsAbandoned is_abandoned;
    std::chrono::nanoseconds spent{};

    bool IsLeftWaiting() const { return job && is_abandoned && is_abandoned(); }
  };

  std::function<void()> Ring(void (HostedWorld::*handler)());
  void TakeState(calls::WorldState state);
  void Begin(Backlog backlog);
  void RunFirstCall();
  std::optional<Status> RunSlice(Call& call, WallTime start);
  void DropAbandonedCalls();
  void RunDueFrame();
  void RunRealTimeFrame(Micros delta);
  void RecordChanges(WallTime start);
  void AfterTurn();
  void MatchRecorder();
  void NotifyObservers();
  void TendStore();
  Done AfterStoring(Done done);
  void FallBackToStored(const Status& refusal);
  void StopWork(std::function<void()> on_idle);
  void EndEverything(const Status& reason);

  const Context context_;  // A copy, since work that is under way may outlast the host.
  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  Listing listing_;

  // These belong to the strand.
  std::optional<calls::WorldState> state_;  // Until it is closed.
  Status reason_closed_;
  int suspensions_ = 0;
  std::deque<Call> calls_;
  std::optional<RealTimeClock> real_time_;
  bool is_clock_started_ = false;
  std::optional<google::protobuf::Timestamp> down_since_;
  std::shared_ptr<journal::WorldStore> store_;
  std::shared_ptr<WorldKeeper> keeper_;  // While its changes are stored.
  std::optional<WorldLog> log_;
  Followers followers_;
  std::vector<std::pair<std::weak_ptr<void>, std::function<void()>>> observers_;
  std::pair<std::uint64_t, std::uint64_t> observed_moment_;  // A sequence and a tick.
};

}  // namespace tickwell::host
