cmake_minimum_required(VERSION 3.25)
project(tickwell VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Deterministic simulation server for attributes that regenerate and decay")

option(TICKWELL_SERVER "Build the server and the command line" ${PROJECT_IS_TOP_LEVEL})
if(NOT PROJECT_IS_TOP_LEVEL)
  find_package(gRPC CONFIG QUIET)
endif()
option(TICKWELL_CLIENT "Build the client library even without the server" ${gRPC_FOUND})
option(TICKWELL_REPLAY_CHECK "Build the check of the golden recordings even without the tests" OFF)
option(TICKWELL_TESTS "Build the tests" OFF)
option(TICKWELL_FUZZERS "Build the fuzzers with the tests; they need Clang" OFF)
option(TICKWELL_BENCHMARKS "Build the benchmarks" OFF)
if(TICKWELL_SERVER)
  set(TICKWELL_CLIENT ON)
endif()

# Newer protobuf describes itself, and CMake's own module would miss that it needs Abseil.
set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)
if(PROJECT_IS_TOP_LEVEL)
  # A conda environment that is merely on the PATH must not mix its libraries with the system's.
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Plain structs are filled with designated initializers, which leave out fields on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
# Highway 1.0.3 misspells this macro, and so does not compile with -march for Ice Lake or Zen 4.
add_compile_definitions(HWY_BASELINE=HWY_BASELINE_TARGETS)

# Makes tickwell::<name> from the sources in and below the current folder, but for those in EXCEPT.
# Its headers are included as "<folder>/...".
function(tickwell_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "EXCEPT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  list(REMOVE_ITEM sources "" ${library_EXCEPT})
  add_library(tickwell_${name} STATIC ${sources} ${library_UNPARSED_ARGUMENTS})
  add_library(tickwell::${name} ALIAS tickwell_${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  target_include_directories(tickwell_${name} PUBLIC "$<BUILD_INTERFACE:${parent}>")
endfunction()

# A project that fetches this one builds only the libraries that it links.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT TICKWELL_SERVER)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()
if(TICKWELL_CLIENT OR TICKWELL_REPLAY_CHECK)
  add_subdirectory(proto ${only_if_linked})
endif()
add_subdirectory(server ${only_if_linked})
add_subdirectory(client ${only_if_linked})
include(config/package/libraries.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(config/package/install.cmake)
  enable_testing()
  add_subdirectory(tests)
endif()
