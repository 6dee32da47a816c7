find_package(OpenSSL REQUIRED)

tickwell_library(api)
target_link_libraries(tickwell_api
  PUBLIC tickwell::host OpenSSL::SSL OpenSSL::Crypto
  PRIVATE tickwell::worldfile tickwell::reflection)
# libtickwell.so takes just these two, without the others' libraries.
set_source_files_properties(host_handlers.cpp json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
