find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

tickwell_library(engine
  attributes/attribute_catalog.cpp
  compare.cpp
  config/check_modifiers.cpp
  config/check_profiles.cpp
  config/compile.cpp
  config/compile_effects.cpp
  config/compile_lod.cpp
  config/compile_rules.cpp
  config/compile_schemas.cpp
  config/compile_templates.cpp
  config/compile_traits.cpp
  config/compiled_config.cpp
  create_world.cpp
  despawn.cpp
  effects/effect.cpp
  entity_record.cpp
  entity_template.cpp
  event.cpp
  event_limit.cpp
  floating_point.cpp
  get_entities.cpp
  hash/config_hash.cpp
  hash/terms.cpp
  lod/lod_classifier.cpp
  lod/lod_processor.cpp
  lod/octree.cpp
  lod/point_grid.cpp
  lod/population_limits.cpp
  lod/shells.cpp
  lod/viewers.cpp
  look_ahead.cpp
  migration/entity_migrator.cpp
  migration/losses.cpp
  modify.cpp
  modify_plan.cpp
  move.cpp
  names.cpp
  pin_lod.cpp
  problems.cpp
  query.cpp
  query/gathered_tile.cpp
  query/selection.cpp
  query/tile_reader.cpp
  regeneration/advance.cpp
  regeneration/chunk_update.cpp
  regeneration/regeneration_processor.cpp
  regeneration/restart.cpp
  regeneration/run.cpp
  regeneration/tile_update.cpp
  regeneration/write.cpp
  request_checks.cpp
  row_maker.cpp
  simd/kernels.cpp
  simd/sort_ids.cpp
  snapshot/check_saved.cpp
  snapshot/world_image.cpp
  snapshot/world_restorer.cpp
  spawn.cpp
  spawn_plan.cpp
  state_hash.cpp
  step.cpp
  storage/cell_buffer.cpp
  storage/columns.cpp
  storage/directory.cpp
  storage/entity_store.cpp
  storage/keys.cpp
  storage/wake_index.cpp
  summarize.cpp
  survey.cpp
  targets.cpp
  transaction.cpp
  update_config.cpp
  update_viewers.cpp
)
target_link_libraries(tickwell_engine PUBLIC fmt::fmt
  PRIVATE hwy::hwy hwy::hwy_contrib PkgConfig::xxhash)
# A fused multiply-add rounds once where the rules round twice. The headers hold arithmetic too, so
# whatever includes them needs the flag as well.
target_compile_options(tickwell_engine PUBLIC -ffp-contract=off)
# Highway compiles this file again for each instruction set.
set_source_files_properties(simd/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its loops test what is the same for every row, and only this level moves such tests out.
target_compile_options(tickwell_engine PRIVATE $<$<CONFIG:Release>:-O3>)
