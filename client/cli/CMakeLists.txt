find_package(CLI11 CONFIG REQUIRED)

tickwell_library(cli
  apply_command.cpp
  change_commands.cpp
  check_command.cpp
  client_options.cpp
  cluster_commands.cpp
  copy_commands.cpp
  demo_command.cpp
  diff_command.cpp
  files.cpp
  get_command.cpp
  interrupts.cpp
  outcome.cpp
  output.cpp
  parse.cpp
  query_command.cpp
  replay_command.cpp
  table.cpp
  time_commands.cpp
  watch_command.cpp
  world_commands.cpp
)
target_link_libraries(tickwell_cli PUBLIC tickwell::client tickwell::journal tickwell::worldfile)

add_executable(tickwell arguments.cpp main.cpp)
target_link_libraries(tickwell PRIVATE tickwell::cli CLI11::CLI11)
# Optimising CLI11 takes long and gains nothing.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS TICKWELL_VERSION="${PROJECT_VERSION}")
