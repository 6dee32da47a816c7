find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)

tickwell_library(program)
target_link_libraries(tickwell_program
  PUBLIC tickwell::cluster tickwell::web tickwell::worldfile
  PRIVATE tickwell::compat absl::synchronization CLI11::CLI11)

add_executable(tickwell-server $<TARGET_OBJECTS:tickwell_service_descriptors>)
target_link_libraries(tickwell-server PRIVATE tickwell_program)

# Optimising CLI11 takes long and gains nothing.
set_source_files_properties(flags.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS TICKWELL_VERSION="${PROJECT_VERSION}")
