find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

tickwell_library(calls
  allowance.cpp
  apply.cpp
  event_log.cpp
  event_queue.cpp
  footprint.cpp
  frame_meter.cpp
  frames.cpp
  get_world.cpp
  limits.cpp
  recorder.cpp
  request_memory.cpp
  time_calls.cpp
  update_config.cpp
  world_state.cpp
)
target_link_libraries(tickwell_calls PUBLIC tickwell::wire PRIVATE PkgConfig::xxhash)
