#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/event.h"
#include "engine/status.h"
#include "host/job.h"
#include "host/pacer.h"
#include "host/wall_clock.h"
#include "host/world_state.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

// Runs one world's jobs, in the order they came, and its real-time frames, all on one strand. Its
// public functions may be called from any thread.
class HostedWorld : public std::enable_shared_from_this<HostedWorld> {
 public:
  HostedWorld(std::string name, WorldState state, boost::asio::io_context& io, WallClock& clock);

  // Starts the real-time clock, if the world has one.
  void Start();

  void Submit(Job job, Done done);

  // Stops the clock, and ends every job that has not finished, and all later ones, with `reason`.
  void Close(Status reason, std::function<void()> on_closed);

  // As of the last job or frame. It does not wait for the strand.
  v1::WorldSummary Summary() const;

 private:
  struct Call {
    Job job;
    Done done;
  };

  template <typename Function>
  void OnStrand(Function function);

  void RunFirstCall();
  void MatchClockToState();
  void AwaitNextFrame();
  void RunDueFrame();
  void PublishSummary();

  const std::string name_;
  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  WallClock& clock_;

  // These belong to the strand.
  WorldState state_;
  std::deque<Call> calls_;
  std::optional<Status> closed_;
  std::optional<Pacer> pacer_;    // While the clock is the real-time one.
  std::unique_ptr<Timer> timer_;  // While it is not paused either.
  WallTime paused_at_;
  std::vector<Event> frame_events_;

  mutable std::mutex summary_mutex_;
  v1::WorldSummary summary_;
};

}  // namespace tickwell::host
