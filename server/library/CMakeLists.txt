add_library(tickwell_in_process OBJECT in_process_host.cpp tickwell.cpp)
target_include_directories(tickwell_in_process PUBLIC include)
target_link_libraries(tickwell_in_process PUBLIC tickwell::api tickwell::worldfile)

# The private messages come before the static libraries, so the linker never takes the public ones.
add_library(tickwell_library SHARED $<TARGET_OBJECTS:tickwell_private_messages>)
add_library(tickwell::library ALIAS tickwell_library)
target_link_libraries(tickwell_library PRIVATE tickwell_in_process)
target_include_directories(tickwell_library
  INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_options(tickwell_library PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--as-needed"
  # Protobuf keeps pointers into it until the process ends.
  "LINKER:-z,nodelete")
set_target_properties(tickwell_library PROPERTIES
  OUTPUT_NAME tickwell EXPORT_NAME library SOVERSION 0
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
