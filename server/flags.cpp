#include "flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <thread>

namespace tickwell {

std::optional<int> ParseFlags(int argc, const char* const* argv, Flags& flags) {
  constexpr int kUsageError = 2;
  flags.threads = std::max(1U, std::thread::hardware_concurrency());

  CLI::App app("Runs worlds of regenerating entities and serves them over gRPC.",
               "tickwell-server");
  app.footer("Example:\n  tickwell-server --config config/survival.yaml --in-memory");
  app.set_version_flag("--version", "tickwell-server " TICKWELL_VERSION);
  app.add_option("--listen", flags.listen, "The address to serve gRPC on. Port 0 takes a free one.")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--config", flags.config_file, "A world file to make the world `default` from.")
      ->type_name("FILE")
      ->check([](const std::string& path) { return path.empty() ? "the file name is empty" : ""; });
  app.add_option("--threads", flags.threads, "Threads for the worlds. They never change a result.")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""))
      ->capture_default_str();
  app.add_flag("--in-memory", flags.in_memory, "Keep the worlds in memory only, as is always so.");
  app.add_option("--http", "The HTTP address. This server has no HTTP, so only `off` is taken.")
      ->type_name("off")
      ->check(CLI::IsMember({"off"}).description(""));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  return std::nullopt;
}

}  // namespace tickwell
