find_package(Boost 1.81 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)

tickwell_library(host
  copies/download.cpp
  copies/fork.cpp
  copies/piece_maker.cpp
  copies/submit_with_image.cpp
  copies/upload.cpp
  followers.cpp
  host.cpp
  hosted_world.cpp
  listing.cpp
  open_world.cpp
  pacer.cpp
  real_time_clock.cpp
  registry.cpp
  running_survey.cpp
  steady_clock.cpp
  watch/event_filter.cpp
  watch/state_feed.cpp
  watch/watch_stream.cpp
  watch/watcher.cpp
  worker_pool.cpp
  world_keeper.cpp
  world_log.cpp
)
target_link_libraries(tickwell_host
  PUBLIC tickwell::journal Boost::headers spdlog::spdlog Threads::Threads)
