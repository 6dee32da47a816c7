#include <spdlog/spdlog.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <latch>
#include <optional>
#include <thread>

#include <stop_token>
#include "program/flags.h"
#include "program/logging.h"
#include "program/process_settings.h"
#include "program/server.h"

namespace tickwell {
namespace {

using boost::system::error_code;

// After the drain, for the last syncs and replies.
constexpr std::chrono::seconds kTimeToStop(3);
constexpr std::chrono::seconds kTimeToHandOver(20);

void ReloadOnEach(boost::asio::signal_set& hang_ups, Server& server) {
  hang_ups.async_wait([&](const error_code& cancelled, int /*signal*/) {
    if (cancelled) return;
    server.Reload();
    ReloadOnEach(hang_ups, server);
  });
}

void RefreshEachSecond(boost::asio::steady_timer& timer, Server& server) {
  timer.expires_after(std::chrono::seconds(1));
  timer.async_wait([&](const error_code& cancelled) {
    if (cancelled) return;
    server.Refresh();
    RefreshEachSecond(timer, server);
  });
}

// One call, such as a huge spawn, can't be interrupted. Leaving it is as safe as a crash.
void ExitAnywayAfter(std::chrono::microseconds time, boost::asio::steady_timer& timer) {
  timer.expires_after(time);
  timer.async_wait([](const error_code& cancelled) {
    if (cancelled) return;
    spdlog::warn("leaving work unfinished that was never acknowledged");
    std::_Exit(EXIT_SUCCESS);
  });
}

Status Serve(const Flags& flags) {
  // Signals and HTTP have a thread of their own, so that no world can keep them waiting.
  boost::asio::io_context control;
  boost::asio::signal_set stops(control, SIGINT, SIGTERM);
  boost::asio::signal_set hang_ups(control, SIGHUP);
  boost::asio::steady_timer exit_timer(control);
  boost::asio::steady_timer memory_timer(control);
  boost::asio::steady_timer refresh_timer(control);
  ReturnFreedMemoryNowAndThen(memory_timer);
  PrepareForManyFiles();

  Server server(flags, control);
  std::stop_source stop;
  std::latch told_to_stop(1);
  stops.async_wait([&](const error_code& /*cancelled*/, int /*signal*/) {
    spdlog::info("stopping");
    ExitAnywayAfter(
        flags.drain_timeout + (flags.cluster.etcd.empty() ? kTimeToStop : kTimeToHandOver),
        exit_timer);
    stop.request_stop();
    told_to_stop.count_down();
  });
  ReloadOnEach(hang_ups, server);
  RefreshEachSecond(refresh_timer, server);
  const std::jthread control_thread([&] { control.run(); });

  const Status outcome = server.Start(stop.get_token());
  if (outcome.ok()) told_to_stop.wait();
  server.Stop();
  control.stop();
  return outcome.code() == StatusCode::kCancelled ? Status() : outcome;
}

}  // namespace
}  // namespace tickwell

int main(int argc, char** argv) try {
  tickwell::Flags flags;
  if (const std::optional<int> exit_code = tickwell::ParseFlags(argc, argv, flags))
    return *exit_code;
  tickwell::SetUpLogging(flags.log_format, flags.log_level);

  const tickwell::Status outcome = tickwell::Serve(flags);
  if (!outcome.ok()) spdlog::error("{}", outcome.message());
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "tickwell-server: " << error.what() << '\n';
  return EXIT_FAILURE;
}
