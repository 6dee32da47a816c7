#include <absl/synchronization/mutex.h>
#include <malloc.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <latch>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "common/text.h"
#include "compat/grpc.h"
#include "program/flags.h"
#include "program/server.h"
#include "wire/json.h"

namespace tickwell {
namespace {

class MessageAsJson final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    line.append(wire::JsonString({entry.payload.begin(), entry.payload.end()}));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<MessageAsJson>();
  }
};

// Most of what these libraries call errors is some client's fault, such as a failed handshake.
void LogForLibrary(bool is_fatal, std::string_view message) {
  spdlog::log(is_fatal ? spdlog::level::critical : spdlog::level::debug, "gRPC: {}",
              Printable(message));
}

// Sends the server's log, and those of gRPC and protobuf, to standard error.
void SetUpLogging(const std::string& format, const std::string& level) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<MessageAsJson>('j').set_pattern(
      format == "json" ? R"({"time":"%Y-%m-%dT%H:%M:%S.%e%z","level":"%l","message":%j})"
                       : "%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  spdlog::set_default_logger(spdlog::stderr_color_mt("tickwell"));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(level));
  compat::RedirectLibraryLogs(LogForLibrary);
}

#ifdef __GLIBC__
void TrimLater(boost::asio::steady_timer& timer) {
  timer.expires_after(std::chrono::seconds(5));
  timer.async_wait([&timer](const boost::system::error_code& cancelled) {
    if (cancelled) return;
    malloc_trim(0);
    TrimLater(timer);
  });
}
#endif

void PrepareForManyFiles() {
  // Each connection takes one, and in a cluster each world.
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  // A limit on the size of files should refuse a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

// Left alone, the allocator hands the buffers of each large call back to the system at once, which
// is slow, and never hands back what despawning frees in the middle of its heap. This makes it keep
// all that is freed for a while, and hand it back whenever the timer fires.
void ReturnFreedMemoryNowAndThen([[maybe_unused]] boost::asio::steady_timer& timer) {
#ifdef __GLIBC__
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
  TrimLater(timer);
#endif
}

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
  // Debian's Abseil would otherwise check the order of gRPC's locks on every use.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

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
