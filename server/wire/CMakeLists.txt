tickwell_library(wire
  changes.cpp
  config.cpp
  config_diff.cpp
  events.cpp
  parsed_size.cpp
  read_entities.cpp
  read_query.cpp
  survey.cpp
  values.cpp
)
target_link_libraries(tickwell_wire PUBLIC tickwell::engine tickwell::messages)
