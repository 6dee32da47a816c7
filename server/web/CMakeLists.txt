find_package(prometheus-cpp CONFIG REQUIRED)
find_file(TICKWELL_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "The bundle of Chart.js 3")

file(GLOB assets CONFIGURE_DEPENDS inspector/*.html inspector/*.css inspector/*.js inspector/*.svg)
add_custom_command(
  OUTPUT assets.cc
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=assets.cc "-DFILES=${assets};${TICKWELL_CHART_JS}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${assets} "${TICKWELL_CHART_JS}"
  VERBATIM)
set_source_files_properties(assets.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tickwell_library(web
  assets.cc
  browser_rules.cpp
  http_server.cpp
  json_calls.cpp
  metrics.cpp
  site.cpp
)
target_link_libraries(tickwell_web PUBLIC tickwell::api PRIVATE prometheus-cpp::core)
# Beast takes long to compile, so it is kept apart from the files that change more often.
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
