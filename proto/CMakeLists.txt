find_package(Protobuf REQUIRED)

# Sets `sources` to the C++ files that protoc makes of the given .proto files under `root`.
function(generate_cpp sources language root)
  set(generated "")
  set(avoid_macros "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/avoid_macros.cmake")
  foreach(proto IN LISTS ARGN)
    if(language STREQUAL "grpc")
      string(REPLACE ".proto" ".grpc.pb" stem "${CMAKE_CURRENT_BINARY_DIR}/${proto}")
      set(plugin "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
    else()
      string(REPLACE ".proto" ".pb" stem "${CMAKE_CURRENT_BINARY_DIR}/${proto}")
    endif()
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.h"
      COMMAND protobuf::protoc "-I${root}" "--${language}_out=${CMAKE_CURRENT_BINARY_DIR}"
              ${plugin} "${root}/${proto}"
      COMMAND "${CMAKE_COMMAND}" "-DHEADER=${stem}.h" -P "${avoid_macros}"
      DEPENDS "${root}/${proto}" "${avoid_macros}"
      VERBATIM)
    list(APPEND generated "${stem}.cc")
  endforeach()
  set_source_files_properties(${generated} PROPERTIES
    COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
  set(${sources} ${generated} PARENT_SCOPE)
endfunction()

set(message_protos
  tickwell/v1/apply.proto
  tickwell/v1/area.proto
  tickwell/v1/changes.proto
  tickwell/v1/cluster.proto
  tickwell/v1/config.proto
  tickwell/v1/copies.proto
  tickwell/v1/forecast.proto
  tickwell/v1/reads.proto
  tickwell/v1/reply.proto
  tickwell/v1/scenario.proto
  tickwell/v1/stored.proto
  tickwell/v1/survey.proto
  tickwell/v1/transfer.proto
  tickwell/v1/types.proto
  tickwell/v1/watch.proto
  tickwell/v1/worlds.proto
)
generate_cpp(messages cpp "${CMAKE_CURRENT_SOURCE_DIR}" ${message_protos})
add_library(tickwell_messages STATIC ${messages})
add_library(tickwell::messages ALIAS tickwell_messages)
target_include_directories(tickwell_messages SYSTEM
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
target_link_libraries(tickwell_messages PUBLIC protobuf::libprotobuf)

if(NOT TICKWELL_CLIENT)
  return()
endif()
find_package(gRPC CONFIG REQUIRED)

generate_cpp(service cpp "${CMAKE_CURRENT_SOURCE_DIR}" tickwell/v1/service.proto)
generate_cpp(stubs grpc "${CMAKE_CURRENT_SOURCE_DIR}" tickwell/v1/service.proto)
add_library(tickwell_stubs STATIC ${service} ${stubs})
add_library(tickwell::stubs ALIAS tickwell_stubs)
target_link_libraries(tickwell_stubs PUBLIC tickwell::messages gRPC::grpc++)

if(NOT TICKWELL_SERVER)
  return()
endif()
set(standard_protos "${PROJECT_SOURCE_DIR}/server/api/protos")

generate_cpp(reflection cpp "${standard_protos}" grpc/reflection/v1alpha/reflection.proto)
add_library(tickwell_reflection STATIC ${reflection})
add_library(tickwell::reflection ALIAS tickwell_reflection)
target_link_libraries(tickwell_reflection PUBLIC tickwell::messages)

# Reflection describes a service from its descriptor. Nothing refers to these by name, so from a
# static library the linker would drop them. gRPC's built-in health service brings none of its own.
generate_cpp(health cpp "${standard_protos}" grpc/health/v1/health.proto)
add_library(tickwell_service_descriptors OBJECT ${health} ${service})
target_link_libraries(tickwell_service_descriptors PUBLIC tickwell::messages)
add_dependencies(tickwell_service_descriptors tickwell_stubs)

# Protobuf aborts a process that registers one name twice, and a program that links libtickwell.so may
# have generated classes of its own. So the library has the same classes under another package's name.
set(private_root "${CMAKE_CURRENT_BINARY_DIR}/private")
set(private_protos "")
foreach(proto IN LISTS message_protos)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${proto}")
  file(READ "${proto}" text)
  string(REGEX REPLACE "\n(package |import \")tickwell" "\n\\1libtickwell" text "${text}")
  file(CONFIGURE OUTPUT "${private_root}/lib${proto}" CONTENT "@text@" @ONLY)
  list(APPEND private_protos "lib${proto}")
endforeach()
generate_cpp(private_messages cpp "${private_root}" ${private_protos})
add_library(tickwell_private_messages OBJECT ${private_messages})
target_compile_definitions(tickwell_private_messages PRIVATE libtickwell=tickwell)
target_include_directories(tickwell_private_messages PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tickwell_private_messages PRIVATE protobuf::libprotobuf)
