tickwell_library(wire
  config.cpp
  config_diff.cpp
  entities.cpp
  events.cpp
  fields.cpp
  parsed_size.cpp
  survey.cpp
  values.cpp
)
target_link_libraries(tickwell_wire PUBLIC tickwell::engine tickwell::messages)
