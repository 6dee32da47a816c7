#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <chrono>
#include <functional>
#include <memory>

#include "host/wall_clock.h"

namespace tickwell::host {

// How long work that can wait keeps its thread before other work gets a turn.
inline constexpr std::chrono::milliseconds kSlice(2);

// Runs one world's tasks, one at a time, with two priorities. Work that can wait, such as the rest
// of a long step or a watcher's next message, has low priority. However much of it all worlds have,
// a frame that is due or a new call waits for only a slice or two.
class Strand {
 public:
  using Task = std::function<void()>;

  Strand(boost::asio::io_context& io, WallClock& clock)
      : strand_(io.get_executor()), clock_(&clock) {}

  // May be called on any thread, and on a copy.
  void Post(Task task) const;
  // Only for use on the strand.
  void PostLowPriority(Task task);

 private:
  struct LowPriorityTasks;

  static void RunSlice(const std::shared_ptr<LowPriorityTasks>& deferred);
  static void AwaitTurn(const std::shared_ptr<LowPriorityTasks>& deferred);

  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  WallClock* clock_;
  // It belongs to its next turn, so that its tasks go when the io_context does.
  std::weak_ptr<LowPriorityTasks> deferred_;
};

}  // namespace tickwell::host
