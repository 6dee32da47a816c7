find_package(prometheus-cpp CONFIG REQUIRED)

tickwell_library(web
  http_server.cpp
  metrics.cpp
  site.cpp
)
target_link_libraries(tickwell_web PUBLIC tickwell::api PRIVATE prometheus-cpp::core)
# Beast takes long to compile, so it is kept apart from the files that change more often.
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
