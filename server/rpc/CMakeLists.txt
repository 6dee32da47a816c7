find_package(gRPC CONFIG REQUIRED)

tickwell_library(rpc
  grpc_status.cpp
  listen_address.cpp
  rpc_server.cpp
)
target_link_libraries(tickwell_rpc
  PUBLIC tickwell::host
  PRIVATE tickwell::stubs gRPC::grpc++_reflection)
