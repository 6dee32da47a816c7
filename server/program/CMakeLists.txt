find_package(CLI11 CONFIG REQUIRED)

add_executable(tickwell-server
  default_world.cpp
  flags.cpp
  logging.cpp
  main.cpp
  memory_of_machine.cpp
  process_settings.cpp
  server.cpp
)
target_link_libraries(tickwell-server PRIVATE
  tickwell::rpc tickwell::web tickwell::worldfile tickwell_service_descriptors CLI11::CLI11)
# Optimising CLI11 takes long and gains nothing.
set_source_files_properties(flags.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS TICKWELL_VERSION="${PROJECT_VERSION}")
