find_package(benchmark CONFIG REQUIRED)
find_package(EnTT 3.16 CONFIG QUIET)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

# The peers get every advantage: this very CPU, and the licence to vectorise their clamps.
add_library(bench_peers STATIC peers/bare_peer.cpp peers/entt_peer.cpp peers/systems.cpp)
target_include_directories(bench_peers PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(bench_peers PUBLIC tickwell::engine)
target_compile_options(bench_peers PRIVATE
  -O3 -march=native -ffinite-math-only -fno-signed-zeros -fno-trapping-math)
if(EnTT_FOUND)
  target_link_libraries(bench_peers PRIVATE EnTT::EnTT)
  target_compile_definitions(bench_peers PRIVATE TICKWELL_HAS_ENTT)
endif()

add_executable(tickwell-bench
  ../cluster/test_cluster.cpp
  ../end_to_end/flaky_proxy.cpp
  ../end_to_end/process.cpp
  ability_bench.cpp
  area_bench.cpp
  cluster_bench.cpp
  engine_contender.cpp
  frame_bench.cpp
  lockstep_bench.cpp
  main.cpp
  paced_bench.cpp
  redis_peer.cpp
  scale_bench.cpp
  server_bench.cpp
  transfers_bench.cpp
  workloads.cpp
  zone_bench.cpp
)
target_link_libraries(tickwell-bench PRIVATE
  bench_peers tickwell::client tickwell::host tickwell::library tickwell::stubs
  tickwell::worldfile benchmark::benchmark PkgConfig::hiredis)
add_dependencies(tickwell-bench tickwell-server)
