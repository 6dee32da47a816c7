find_package(OpenSSL REQUIRED)

tickwell_library(api
  call.cpp
  descriptors.cpp
  gate.cpp
  keyring.cpp
  listen_address.cpp
  listener.cpp
  methods.cpp
  reflection.cpp
  reply_budget.cpp
  rights.cpp
  tls.cpp
)
target_link_libraries(tickwell_api
  PUBLIC tickwell::host OpenSSL::SSL
  PRIVATE tickwell::worldfile tickwell::reflection)
