find_package(fmt CONFIG REQUIRED)

add_library(tickwell_client STATIC
  tickwell/area_mirror.cpp tickwell/client.cpp tickwell/connection.cpp
  tickwell/gatherer.cpp tickwell/nodes.cpp)
add_library(tickwell::client ALIAS tickwell_client)
# It shares some headers with the server, and links nothing of it.
target_include_directories(tickwell_client
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/server/engine/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}/server")
target_link_libraries(tickwell_client PUBLIC tickwell::messages PRIVATE tickwell::stubs fmt::fmt)
