# Gives tickwell::library, which is libtickwell.so. A C++ project also gets tickwell::engine and, where
# gRPC is found, tickwell::client. To insist on one, use find_package(tickwell REQUIRED COMPONENTS client).
include(CMakeFindDependencyMacro)

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/tickwell-library.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/tickwell-library.cmake")
  set(tickwell_library_FOUND TRUE)
endif()

if(CMAKE_CXX_COMPILER_LOADED)
  find_dependency(fmt CONFIG)
  find_dependency(hwy CONFIG)
  find_dependency(PkgConfig)
  pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)
  include("${CMAKE_CURRENT_LIST_DIR}/tickwell-engine.cmake")
  set(tickwell_engine_FOUND TRUE)
endif()

if(tickwell_engine_FOUND AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/tickwell-client.cmake")
  # Only newer protobuf describes itself.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf MODULE QUIET)
  endif()
  if(Protobuf_FOUND)
    find_package(gRPC CONFIG QUIET)
  endif()
  if(gRPC_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/tickwell-client.cmake")
    set(tickwell_client_FOUND TRUE)
  endif()
endif()

foreach(component IN LISTS tickwell_FIND_COMPONENTS)
  if(tickwell_FIND_REQUIRED_${component} AND NOT tickwell_${component}_FOUND)
    set(tickwell_FOUND FALSE)
    set(tickwell_NOT_FOUND_MESSAGE
      "There is no tickwell::${component}. There is library, in C++ engine, and with gRPC and protobuf, client.")
  endif()
endforeach()
