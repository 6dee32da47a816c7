find_package(Boost 1.81 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

tickwell_library(host
  apply.cpp
  event_log.cpp
  frame_meter.cpp
  get_world.cpp
  host.cpp
  hosted_world.cpp
  pacer.cpp
  request_memory.cpp
  steady_clock.cpp
  stepper.cpp
  time_calls.cpp
  update_config.cpp
  watch/event_filter.cpp
  watch/state_feed.cpp
  watch/watch_stream.cpp
  watch/watcher.cpp
  worker_pool.cpp
  world_state.cpp
)
target_link_libraries(tickwell_host
  PUBLIC tickwell::wire Boost::headers spdlog::spdlog Threads::Threads
  PRIVATE PkgConfig::xxhash)
