find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

tickwell_library(engine ../common/refusals.cpp ../common/text.cpp)
target_include_directories(tickwell_engine PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(tickwell_engine PUBLIC $<BUILD_INTERFACE:fmt::fmt>
  PRIVATE fmt::fmt hwy::hwy hwy::hwy_contrib PkgConfig::xxhash)
# A fused multiply-add rounds once where the rules round twice. The headers hold arithmetic too, so
# whatever includes them needs the flag as well.
target_compile_options(tickwell_engine PUBLIC -ffp-contract=off)
# Highway compiles this file again for each instruction set.
set_source_files_properties(simd/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its loops test what is the same for every row, and only this level moves such tests out.
target_compile_options(tickwell_engine PRIVATE $<$<CONFIG:Release>:-O3>)
