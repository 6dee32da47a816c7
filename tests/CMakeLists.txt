if(TICKWELL_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(TICKWELL_TESTS OR TICKWELL_REPLAY_CHECK)
  add_subdirectory(replays)
endif()
if(NOT TICKWELL_TESTS)
  return()
endif()

find_package(fmt CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
include(GoogleTest)

add_library(test_support STATIC
  reference/naive_actions.cpp
  reference/naive_entity.cpp
  reference/naive_hash.cpp
  reference/naive_instances.cpp
  reference/naive_lod.cpp
  reference/naive_migration.cpp
  reference/naive_route.cpp
  reference/naive_update.cpp
  reference/naive_world.cpp
  reference/random_world.cpp
  reference/twins.cpp
  support/main.cpp
  support/test_world.cpp
)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support
  PUBLIC tickwell::engine GTest::gmock hwy::hwy rapidcheck PkgConfig::xxhash)

add_custom_target(tests)
add_dependencies(tests replay-check)

add_subdirectory(fuzz)

function(tickwell_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${test_LIBRARIES})
  # The time goes into compiling a test, not into running it.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  gtest_discover_tests(${name}
    DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_dependencies(tests ${name})
endfunction()

tickwell_test(engine_tests SOURCES
  common/text_test.cpp
  engine/actions_test.cpp
  engine/auras_test.cpp
  engine/changes_test.cpp
  engine/config/compile_test.cpp
  engine/effects_test.cpp
  engine/event_limit_test.cpp
  engine/event_order_test.cpp
  engine/floating_point_test.cpp
  engine/lookahead_test.cpp
  engine/move_test.cpp
  engine/processors/lod/classification_test.cpp
  engine/processors/lod/variable_ticking_test.cpp
  engine/processors/regeneration/rules_test.cpp
  engine/processors/regeneration/thresholds_test.cpp
  engine/pulses_test.cpp
  engine/query/query_test.cpp
  engine/routes_test.cpp
  engine/semantics_test.cpp
  engine/snapshot_test.cpp
  engine/stacking_test.cpp
  engine/state_hash_test.cpp
  engine/stats_test.cpp
  engine/step_test.cpp
  engine/storage/directory_test.cpp
  engine/storage/entity_store_test.cpp
  engine/storage/keys_test.cpp
  engine/storage/octree_test.cpp
  engine/targets_test.cpp
  engine/update_config_test.cpp
  engine/world_test.cpp
  reference/aura_edges_test.cpp
  reference/cadence_test.cpp
  reference/engine_against_model_test.cpp
  reference/forecast_test.cpp
  reference/herd_test.cpp
  reference/pulse_series_test.cpp
  reference/restore_test.cpp
  reference/rewind_test.cpp
  reference/shared_writes_test.cpp
  reference/slices_test.cpp
  reference/transfer_test.cpp
)

# Apart, since it replaces `new`, which the sanitizers want for themselves.
tickwell_test(allocation_tests LIBRARIES tickwell::host SOURCES
  engine/processors/regeneration/frame_cost_test.cpp
  host/memory_test.cpp
  support/allocation_counter.cpp
)

tickwell_test(server_tests
  LIBRARIES tickwell::web tickwell::worldfile tickwell_service_descriptors SOURCES
  ../client/cpp/tickwell/area_mirror.cpp
  api/admission_test.cpp
  api/json_test.cpp
  api/listener_test.cpp
  api/token_store_test.cpp
  calls/forecast_test.cpp
  calls/idempotency_cache_test.cpp
  calls/list_events_test.cpp
  calls/replies_test.cpp
  calls/table_test.cpp
  calls/transfer_test.cpp
  host/apply_test.cpp
  host/area_property_test.cpp
  host/area_test.cpp
  host/change_index_test.cpp
  host/host_test.cpp
  host/kept_events_test.cpp
  host/limits_test.cpp
  host/machine_test.cpp
  host/real_time_test.cpp
  host/strand_test.cpp
  host/survey_test.cpp
  host/watch_test.cpp
  web/browser_rules_test.cpp
  web/site_test.cpp
  wire/values_test.cpp
  worldfile/advice_test.cpp
  worldfile/scalars_test.cpp
  worldfile/world_file_test.cpp
)
target_include_directories(server_tests PRIVATE ../client/cpp)

tickwell_test(storage_tests LIBRARIES tickwell::host SOURCES
  ../client/cpp/tickwell/area_mirror.cpp
  host/abilities_test.cpp
  host/apply_each_test.cpp
  host/copies_test.cpp
  host/downtime_test.cpp
  host/lockstep_test.cpp
  host/long_work_test.cpp
  host/threads_test.cpp
  host/walkers_test.cpp
  journal/fake_file_system.cpp
  journal/fault_simulator.cpp
  journal/fault_test.cpp
  journal/files_test.cpp
  journal/move_codec_test.cpp
  journal/passing_faults_test.cpp
  journal/snapshot_test.cpp
  journal/storage_test.cpp
)
target_include_directories(storage_tests PRIVATE ../client/cpp)

# It has generated classes of its own beside the library's, as a user's program may. The builds that
# only check link the library's code, so as not to compile the messages twice.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT TICKWELL_FUZZERS)
  set(library tickwell::library)
else()
  set(library tickwell_in_process)
endif()
tickwell_test(library_tests LIBRARIES ${library} tickwell::wire SOURCES library/tickwell_test.cpp)

tickwell_test(cli_tests LIBRARIES tickwell::cli SOURCES cli/cli_test.cpp cli/scenario_test.cpp)

# These call the server's health and reflection services as any client would.
find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
set(standard_protos grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)
generate_cpp(standard_stubs grpc "${PROJECT_SOURCE_DIR}/server/api/protos" ${standard_protos})
tickwell_test(end_to_end_tests
  LIBRARIES tickwell::client tickwell::stubs tickwell::reflection tickwell_service_descriptors gRPC::grpc++
  absl::strings SOURCES
  end_to_end/backend_test.cpp
  end_to_end/command_line_test.cpp
  end_to_end/connect_test.cpp
  end_to_end/durability_test.cpp
  end_to_end/flaky_proxy.cpp
  end_to_end/http_test.cpp
  end_to_end/long_soak_test.cpp
  end_to_end/manual_test.cpp
  end_to_end/operations_test.cpp
  end_to_end/pressure_test.cpp
  end_to_end/process.cpp
  end_to_end/replay_test.cpp
  end_to_end/retry_test.cpp
  end_to_end/security_test.cpp
  end_to_end/server_test.cpp
  end_to_end/soak_test.cpp
  end_to_end/streams_test.cpp
  ${standard_stubs}
)
target_include_directories(end_to_end_tests PRIVATE ../server)
target_include_directories(end_to_end_tests SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(end_to_end_tests tickwell tickwell-server)

add_executable(client_driver clients/cpp_driver.cpp)
target_include_directories(client_driver PRIVATE . ../server)
target_link_libraries(client_driver PRIVATE tickwell::client fmt::fmt)
target_compile_options(client_driver PRIVATE -O0)
set_target_properties(client_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(tests client_driver)

add_executable(unfenced-server cluster/no_fence.cpp $<TARGET_OBJECTS:tickwell_service_descriptors>)
target_link_libraries(unfenced-server PRIVATE tickwell_program)
set_target_properties(unfenced-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

tickwell_test(cluster_tests LIBRARIES tickwell::client tickwell::cluster tickwell::stubs SOURCES
  cluster/cluster_test.cpp
  cluster/failure_test.cpp
  cluster/fence_test.cpp
  cluster/placement_test.cpp
  cluster/test_cluster.cpp
  cluster/traffic.cpp
  cluster/volume_test.cpp
  end_to_end/flaky_proxy.cpp
  end_to_end/process.cpp
)
add_dependencies(cluster_tests tickwell tickwell-server unfenced-server)
