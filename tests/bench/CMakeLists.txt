find_package(benchmark CONFIG REQUIRED)

add_executable(tickwell-bench bare_loop.cpp frame_bench.cpp workloads.cpp)
target_include_directories(tickwell-bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(tickwell-bench PRIVATE tickwell::engine benchmark::benchmark)
# The peer gets every advantage: this very CPU, and the licence to vectorise its clamps.
set_source_files_properties(bare_loop.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffinite-math-only;-fno-signed-zeros;-fno-trapping-math")
