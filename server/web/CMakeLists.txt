find_package(absl CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_file(TICKWELL_CHART_JS chart.min.js REQUIRED
  PATH_SUFFIXES share/javascript/chart.js share/javascript/node_modules/chart.js/dist
  DOC "The bundle of Chart.js 3")

file(GLOB assets CONFIGURE_DEPENDS inspector/*.html inspector/*.css inspector/*.js inspector/*.svg)
add_custom_command(
  OUTPUT assets.cc
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=assets.cc "-DFILES=${assets};${TICKWELL_CHART_JS}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${assets} "${TICKWELL_CHART_JS}"
  VERBATIM)
set_source_files_properties(assets.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tickwell_library(web assets.cc)
target_link_libraries(tickwell_web
  PUBLIC tickwell::api PRIVATE tickwell::worldfile absl::strings prometheus-cpp::core ZLIB::ZLIB)
# GCC warns of a coroutine's private types in a file that another includes.
set_source_files_properties(serve_call.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Beast takes long to compile, so it is kept apart from the files that change more often.
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
