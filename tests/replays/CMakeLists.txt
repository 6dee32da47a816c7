find_package(hwy CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_executable(replay-check replay_check.cpp)
target_include_directories(replay-check PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(replay-check PRIVATE tickwell::journal hwy::hwy Threads::Threads)
add_test(NAME GoldenRecordings COMMAND replay-check "${CMAKE_CURRENT_SOURCE_DIR}")
