#pragma once

#include <boost/asio/io_context.hpp>
#include <memory>

#include "host/wall_clock.h"

namespace tickwell::host {

// The machine's monotonic clock, with Asio's timers.
class SteadyClock final : public WallClock {
 public:
  explicit SteadyClock(boost::asio::io_context& io) : io_(io) {}

  WallTime Now() override { return std::chrono::steady_clock::now(); }
  std::chrono::system_clock::time_point Date() override { return std::chrono::system_clock::now(); }
  std::unique_ptr<Timer> MakeTimer() override;

 private:
  boost::asio::io_context& io_;
};

}  // namespace tickwell::host
