# Copy this folder to start a project of your own. It uses an installed Tickwell, or fetches one if
# you give -DTICKWELL_GIT_URL=...
cmake_minimum_required(VERSION 3.25)
project(backend LANGUAGES CXX)

if(TICKWELL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tickwell GIT_REPOSITORY "${TICKWELL_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(tickwell)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(tickwell REQUIRED)
endif()

add_executable(embedded_backend embedded_backend.cpp)
target_link_libraries(embedded_backend PRIVATE tickwell::engine)

# The client is there only if gRPC is.
if(TARGET tickwell::client)
  add_executable(grpc_backend grpc_backend.cpp)
  target_link_libraries(grpc_backend PRIVATE tickwell::client)
endif()
