#include "flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>

#include "wire/values.h"
#include "worldfile/scalars.h"

namespace tickwell {
namespace {

std::string CheckNotEmpty(const std::string& path) {
  return path.empty() ? "the name is empty" : "";
}

void AddSize(CLI::App& app, const char* name, std::uint64_t& bytes, const char* description) {
  app.add_option(name, bytes, description)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check([](const std::string& size) {
        return size.size() > 15 ? "the size is out of range" : "";
      })
      ->type_name("SIZE")
      ->default_str(std::to_string(bytes >> 20) + "MiB");
}

void AddStorageFlags(CLI::App& app, Flags& flags) {
  host::StoragePolicy& policy = flags.storage;
  CLI::Option* directory =
      app.add_option("--data-dir", flags.data_directory, "Where to store the worlds.")
          ->type_name("DIR")
          ->check(CheckNotEmpty)
          ->capture_default_str();
  app.add_flag("--in-memory", flags.in_memory, "Store nothing. The worlds end with the server.")
      ->excludes(directory);
  app.add_option_function<std::string>(
         "--sync", [&](const std::string& mode) { policy.syncs_before_replies = mode == "always"; },
         "When to sync: before each reply, or once a second, which a power loss can take back.")
      ->type_name("always|every-second")
      ->check(CLI::IsMember({"always", "every-second"}).description(""))
      ->default_str("always");
  AddSize(app, "--snapshot-size", policy.snapshot_bytes,
          "Take a snapshot after this much journal.");
  const auto set_interval = [&](const std::string& text) {
    const auto duration = worldfile::ParseDuration(text);
    if (!duration.ok())
      throw CLI::ValidationError("--snapshot-interval", duration.status().message());
    policy.snapshot_interval = std::chrono::microseconds(wire::ToMicros(*duration));
    if (policy.snapshot_interval.count() <= 0 || policy.snapshot_interval > std::chrono::years(1))
      throw CLI::ValidationError("--snapshot-interval", "use more than 0s, and up to a year");
  };
  app.add_option_function<std::string>("--snapshot-interval", set_interval,
                                       "Take a snapshot this long after a change.")
      ->type_name("DURATION")
      ->default_str("5m");
  AddSize(app, "--history-size", policy.history_bytes,
          "How much older journal each world keeps for `tickwell record`.");
}

}  // namespace

std::optional<int> ParseFlags(int argc, const char* const* argv, Flags& flags) {
  constexpr int kUsageError = 2;
  flags.threads = std::max(1U, std::thread::hardware_concurrency());

  CLI::App app("Runs worlds of regenerating entities and serves them over gRPC.",
               "tickwell-server");
  app.footer("Example:\n  tickwell-server --config config/survival.yaml");
  app.set_version_flag("--version", "tickwell-server " TICKWELL_VERSION);
  app.add_option("--listen", flags.listen, "The address to serve gRPC on. Port 0 takes a free one.")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--config", flags.config_file, "The world file of the world `default`.")
      ->type_name("FILE")
      ->check(CheckNotEmpty);
  app.add_option("--threads", flags.threads, "Threads for the worlds. They never change a result.")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""))
      ->capture_default_str();
  AddStorageFlags(app, flags);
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
