find_package(Boost 1.81 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)

tickwell_library(host
  frame_meter.cpp
  get_world.cpp
  host.cpp
  hosted_world.cpp
  pacer.cpp
  steady_clock.cpp
  time_calls.cpp
  worker_pool.cpp
)
target_link_libraries(tickwell_host
  PUBLIC tickwell::wire Boost::headers spdlog::spdlog Threads::Threads)
