find_package(yaml-cpp CONFIG REQUIRED)

tickwell_library(worldfile
  document.cpp
  durations.cpp
  encoding.cpp
  message_reader.cpp
  scalars.cpp
  set_scalar.cpp
  syntax_errors.cpp
  text_file.cpp
  world_file.cpp
)
target_link_libraries(tickwell_worldfile PUBLIC tickwell::wire PRIVATE yaml-cpp)
