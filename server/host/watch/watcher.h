#pragma once

#include <chrono>
#include <cstdint>

#include "calls/world_state.h"
#include "engine/status.h"
#include "host/watch/event_filter.h"
#include "host/watch/state_feed.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::host {

// How far one watch has come, and what it gets next.
class Watcher {
 public:
  // Checks the request, and finds where it starts.
  static Result<Watcher> Begin(const calls::WorldState& state, const v1::WatchRequest& request);

  std::chrono::microseconds progress_interval() const { return progress_interval_; }
  std::uint64_t position() const { return position_; }

  // Fills in the next message if there is news, or else if `even_without_news`. Returns whether it
  // did. It does a bounded amount of work.
  Result<bool> NextMessage(const calls::WorldState& state, bool even_without_news,
                           v1::WatchResponse& response);

 private:
  Watcher(const v1::WatchRequest& request, std::uint64_t position,
          std::chrono::microseconds progress_interval)
      : filter_(request),
        states_(request),
        position_(position),
        progress_interval_(progress_interval) {}

  Status AddEvents(const calls::EventLog& log, v1::WatchResponse& response);

  EventFilter filter_;
  StateFeed states_;
  std::uint64_t config_sequence_ = 0;
  std::uint64_t position_;
  std::chrono::microseconds progress_interval_;
};

}  // namespace tickwell::host
