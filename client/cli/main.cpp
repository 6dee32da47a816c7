#include <exception>
#include <iostream>
#include <map>
#include <optional>
#include <string>

#include "cli/arguments.h"
#include "cli/client_options.h"
#include "cli/commands.h"
#include "cli/exit_code.h"

namespace tickwell::cli {
namespace {

Status Run(const Arguments& arguments) {
  const std::map<std::string, Status (*)(const Context&)> commands = {{"validate", Validate},
                                                                      {"worlds", ListWorlds},
                                                                      {"create", CreateWorld},
                                                                      {"delete", DeleteWorld},
                                                                      {"status", ShowStatus},
                                                                      {"spawn", Spawn},
                                                                      {"despawn", Despawn},
                                                                      {"modify", Modify},
                                                                      {"move", Move},
                                                                      {"walk", Walk},
                                                                      {"pin", Pin},
                                                                      {"viewer", Viewer},
                                                                      {"get", Get},
                                                                      {"query", Query},
                                                                      {"step", Step},
                                                                      {"fast-forward", FastForward},
                                                                      {"pause", Pause},
                                                                      {"resume", Resume},
                                                                      {"clock", SetClock},
                                                                      {"rewind", Rewind},
                                                                      {"scheduled", ListScheduled},
                                                                      {"reload", Reload},
                                                                      {"apply", Apply},
                                                                      {"watch", Watch},
                                                                      {"snapshot", Snapshot},
                                                                      {"restore", Restore},
                                                                      {"fork", Fork},
                                                                      {"record", Record},
                                                                      {"replay", Replay},
                                                                      {"diff", Diff},
                                                                      {"check", Check},
                                                                      {"demo", Demo},
                                                                      {"nodes", ListNodes},
                                                                      {"migrate", Migrate},
                                                                      {"area", WatchArea},
                                                                      {"events", ListEvents},
                                                                      {"export", Export},
                                                                      {"import", Import},
                                                                      {"forecast", Forecast},
                                                                      {"test", Test}};
  TICKWELL_ASSIGN_OR_RETURN(const ClientOptions options, ClientOptionsOf(arguments));
  const Client client(options);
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
