#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "engine/status.h"
#include "host/job.h"
#include "host/pacer.h"
#include "host/wall_clock.h"
#include "host/world_state.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

// Runs one world's jobs, in the order they came, and its real-time frames, all on one strand. Its
// public functions may be called from any thread, but for those that say otherwise.
class HostedWorld : public std::enable_shared_from_this<HostedWorld> {
 public:
  HostedWorld(WorldState state, boost::asio::io_context& io, WallClock& clock);

  // Starts the real-time clock, if the world has one.
  void Start();

  void Submit(Job job, Done done);

  // Frees the world, and ends every job and watch, and all later ones, with `reason`.
  void Close(Status reason, std::function<void()> on_closed);

  // As of the last job or frame. It does not wait for the strand.
  v1::WorldSummary Summary() const;

  // Runs the function between two frames, perhaps in the middle of a long step.
  void OnStrand(std::function<void()> function);

  // On the strand: the world, or why it was closed.
  Result<const WorldState*> State() const;

  // On the strand: calls `notify` once, after the next job, frame or closing, if `owner` still
  // lives.
  void AfterNextChange(std::weak_ptr<void> owner, std::function<void()> notify);

 private:
  struct Call {
    Job job;
    Done done;
  };

  void RunFirstCall();
  void MatchClockToState();
  void AwaitNextFrame();
  void RunDueFrame();
  void UpdateSummary();
  void NotifyObservers();

  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  WallClock& clock_;

  // These belong to the strand.
  std::optional<WorldState> state_;  // Until it is closed.
  Status reason_closed_;
  std::deque<Call> calls_;
  std::vector<std::pair<std::weak_ptr<void>, std::function<void()>>> observers_;
  std::optional<Pacer> pacer_;    // While the clock is the real-time one.
  std::unique_ptr<Timer> timer_;  // While it is not paused either.
  WallTime paused_at_;

  mutable std::mutex summary_mutex_;
  v1::WorldSummary summary_;
};

}  // namespace tickwell::host
