cmake_minimum_required(VERSION 3.25)
project(tickwell VERSION 0.1.0 LANGUAGES C CXX)

option(TICKWELL_SERVER "Build the server and the client; without them, no gRPC is needed" ON)
option(TICKWELL_TESTS "Build the tests" OFF)
option(TICKWELL_FUZZERS "Build the fuzzers with the tests; they need Clang" OFF)
option(TICKWELL_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Plain structs are filled with designated initializers, which leave out fields on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)

# Makes tickwell::<name> from the current folder, whose headers are included as "<folder>/...".
function(tickwell_library name)
  add_library(tickwell_${name} STATIC ${ARGN})
  add_library(tickwell::${name} ALIAS tickwell_${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  target_include_directories(tickwell_${name} PUBLIC "${parent}")
endfunction()

enable_testing()
add_subdirectory(proto)
add_subdirectory(server)
if(TICKWELL_SERVER)
  add_subdirectory(client)
endif()
add_subdirectory(tests)
