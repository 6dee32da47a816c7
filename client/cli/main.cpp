#include <chrono>
#include <exception>
#include <iostream>
#include <map>
#include <optional>
#include <string>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/parse.h"
#include "wire/values.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

Result<std::chrono::milliseconds> ParseTimeout(const std::string& text) {
  TICKWELL_ASSIGN_OR_RETURN(const auto duration,
                            ForOption("--timeout", worldfile::ParseDuration(text)));
  const Micros timeout = wire::ToMicros(duration);
  if (timeout <= 0) return InvalidArgument("--timeout: {} leaves no time; give more than 0s", text);
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::microseconds(timeout));
}

Status Run(const Arguments& arguments) {
  const std::map<std::string, Status (*)(const Context&)> commands = {
      {"validate", Validate},  {"worlds", ListWorlds},
      {"create", CreateWorld}, {"delete", DeleteWorld},
      {"status", ShowStatus},  {"spawn", Spawn},
      {"despawn", Despawn},    {"modify", Modify},
      {"move", Move},          {"pin", Pin},
      {"viewer", Viewer},      {"get", Get},
      {"query", Query},        {"step", Step},
      {"pause", Pause},        {"resume", Resume},
      {"clock", SetClock},     {"reload", Reload},
      {"apply", Apply},        {"watch", Watch},
      {"snapshot", Snapshot},  {"restore", Restore},
      {"fork", Fork},          {"record", Record},
      {"replay", Replay},      {"diff", Diff},
      {"check", Check}};
  if (arguments.server.starts_with("http://") || arguments.server.starts_with("https://")) {
    return InvalidArgument("--server: {} is a URL; give just HOST:PORT", arguments.server);
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto timeout, ParseTimeout(arguments.timeout));
  const Client client({.address = arguments.server, .timeout = timeout});
  TICKWELL_RETURN_IF_ERROR(commands.at(arguments.command)({arguments, client}));
  if (!std::cout.flush()) return {StatusCode::kInternal, "cannot write the output"};
  return {};
}

}  // namespace
}  // namespace tickwell::cli

int main(int argc, char** argv) try {
  tickwell::cli::Arguments arguments;
  if (const std::optional<int> exit_code = ParseArguments(argc, argv, arguments)) return *exit_code;
  const tickwell::Status outcome = tickwell::cli::Run(arguments);
  if (!outcome.ok()) std::cerr << "tickwell: " << outcome.message() << '\n';
  return tickwell::cli::ExitCodeOf(outcome);
} catch (const std::exception& error) {
  std::cerr << "tickwell: " << error.what() << '\n';
  return tickwell::cli::kExitRefused;
}
