#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <future>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "flags.h"
#include "host/host.h"
#include "host/steady_clock.h"
#include "host/worker_pool.h"
#include "rpc/rpc_server.h"
#include "worldfile/world_file.h"

namespace tickwell {
namespace {

Status CreateDefaultWorld(host::Host& host, const std::string& path) {
  const worldfile::WorldFile file = worldfile::LoadWorldFile(path);
  if (!file.config) {
    for (const auto& diagnostic : file.diagnostics) spdlog::error("{}", diagnostic.ToString(path));
    return InvalidArgument("the world file of --config is not usable");
  }
  v1::CreateWorldRequest request;
  v1::CreateWorldResponse response;
  *request.mutable_config() = *file.config;
  const auto created = std::make_shared<std::promise<Status>>();
  host.CreateWorld(request, response,
                   [created](const Status& status) { created->set_value(status); });
  TICKWELL_RETURN_IF_ERROR(created->get_future().get());
  // The host has logged the warnings about the config. The rest are about how the file is written.
  for (const auto& warning : file.diagnostics) {
    if (std::ranges::count(response.warnings(), warning.message) == 0)
      spdlog::warn("{}", warning.ToString(path));
  }
  return {};
}

Status Serve(const Flags& flags) {
  // Caught from the first, so that a signal during start-up stops the server cleanly too.
  boost::asio::io_context main_thread;
  boost::asio::signal_set signals(main_thread, SIGINT, SIGTERM);
  signals.async_wait([](const boost::system::error_code&, int) { spdlog::info("stopping"); });

  TICKWELL_ASSIGN_OR_RETURN(const rpc::ListenAddress wanted, rpc::ClaimableAddress(flags.listen));
  if (!flags.in_memory) spdlog::warn("worlds are kept in memory, and end when the server stops");

  host::WorkerPool workers(flags.threads);
  host::SteadyClock clock(workers.io());
  host::Host host(workers.io(), clock, workers.parallel_for());
  if (!flags.config_file.empty())
    TICKWELL_RETURN_IF_ERROR(CreateDefaultWorld(host, flags.config_file));

  Status outcome;
  {
    rpc::RpcServer server(host);
    const Result<rpc::ListenAddress> address = server.Listen(wanted);
    if (address.ok()) {
      spdlog::info("listening on {}", address->ToString());
      main_thread.run();
    }
    outcome = address.status();
    host.Stop();
  }
  workers.Join();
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
