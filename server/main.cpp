#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <future>
#include <iostream>
#include <memory>
#include <optional>

#include "default_world.h"
#include "flags.h"
#include "host/host.h"
#include "host/steady_clock.h"
#include "host/worker_pool.h"
#include "journal/store/data_directory.h"
#include "process_settings.h"
#include "rpc/rpc_server.h"

namespace tickwell {
namespace {

// These mostly wait for the disk, which gains from having several syncs at once.
constexpr std::size_t kSyncThreads = 8;

void StopAndWait(host::Host& host) {
  const auto stopped = std::make_shared<std::promise<void>>();
  host.Stop([stopped] { stopped->set_value(); });
  stopped->get_future().wait();
}

Status Serve(const Flags& flags) {
  // Caught from the first, so that a signal during start-up stops the server cleanly too.
  boost::asio::io_context main_thread;
  boost::asio::signal_set signals(main_thread, SIGINT, SIGTERM);
  signals.async_wait([&](const boost::system::error_code&, int) {
    spdlog::info("stopping");
    main_thread.stop();
  });
  boost::asio::steady_timer memory_timer(main_thread);
  ReturnFreedMemoryNowAndThen(memory_timer);

  TICKWELL_ASSIGN_OR_RETURN(const rpc::ListenAddress wanted, rpc::ClaimableAddress(flags.listen));
  worldfile::WorldFile file;
  if (!flags.config_file.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(file, LoadDefaultWorldFile(flags.config_file));
  }
  std::unique_ptr<journal::DataDirectory> directory;
  if (!flags.in_memory) {
    PrepareForManyFiles();
    TICKWELL_ASSIGN_OR_RETURN(
        directory, journal::DataDirectory::Open(journal::PosixFileSystem(), flags.data_directory));
    spdlog::info("storing worlds in {}", directory->path());
  }

  host::WorkerPool workers(flags.threads);
  host::WorkerPool syncs(directory ? kSyncThreads : 0);
  host::WorkerPool snapshots(directory ? 2 : 0);
  host::WorkerPool background(2);
  host::SteadyClock clock(workers.io());
  std::optional<host::Storage> storage;
  if (directory) storage = {directory.get(), flags.storage, syncs.executor(), snapshots.executor()};
  host::Host host({workers.io(), clock, workers.parallel_for(), background.executor(), storage});

  Status outcome;
  {
    rpc::RpcServer server(host);
    outcome = [&]() -> Status {
      TICKWELL_RETURN_IF_ERROR(host.OpenStoredWorlds());
      if (file.config) TICKWELL_RETURN_IF_ERROR(SetUpDefaultWorld(host, file, flags.config_file));
      host.StartClocks();
      TICKWELL_ASSIGN_OR_RETURN(const rpc::ListenAddress address, server.Listen(wanted));
      spdlog::info("listening on {}", address.ToString());
      main_thread.run();
      return {};
    }();
    StopAndWait(host);
  }
  for (host::WorkerPool* pool : {&background, &snapshots, &syncs, &workers}) pool->Join();
  return outcome;
}

}  // namespace
}  // namespace tickwell

int main(int argc, char** argv) try {
  tickwell::Flags flags;
  if (const std::optional<int> exit_code = tickwell::ParseFlags(argc, argv, flags))
    return *exit_code;
  spdlog::set_default_logger(spdlog::stderr_color_mt("tickwell"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");

  const tickwell::Status outcome = tickwell::Serve(flags);
  if (!outcome.ok()) spdlog::error("{}", outcome.message());
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "tickwell-server: " << error.what() << '\n';
  return EXIT_FAILURE;
}
