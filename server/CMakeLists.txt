# Each library links only those before it, so dependencies point toward the engine.
add_subdirectory(engine)
add_subdirectory(wire)
add_subdirectory(calls)
add_subdirectory(journal)
if(NOT TICKWELL_SERVER)
  return()
endif()
add_subdirectory(worldfile)
add_subdirectory(host)
add_subdirectory(rpc)

find_package(CLI11 CONFIG REQUIRED)

add_executable(tickwell-server default_world.cpp flags.cpp main.cpp process_settings.cpp)
target_link_libraries(tickwell-server
  PRIVATE tickwell::rpc tickwell::worldfile tickwell_service_descriptors CLI11::CLI11)
# Optimising CLI11 takes long and gains nothing.
set_source_files_properties(flags.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS TICKWELL_VERSION="${PROJECT_VERSION}")
