find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

tickwell_library(journal
  files/record_reader.cpp
  files/records.cpp
  files/move_codec.cpp
  files/new_file.cpp
  files/parts.cpp
  files/posix_file_system.cpp
  replay/divergence.cpp
  replay/player.cpp
  replay/recording_reader.cpp
  replay/replayer.cpp
  replay/trial.cpp
  snapshot/saved_entities.cpp
  snapshot/saved_events.cpp
  snapshot/state_image.cpp
  snapshot/state_loader.cpp
  store/data_directory.cpp
  store/history.cpp
  store/journal_reader.cpp
  store/journal_writer.cpp
  store/recovery.cpp
  store/repair.cpp
  store/request_file.cpp
  store/snapshot_file.cpp
  store/world_folder.cpp
  store/world_store.cpp
)
target_link_libraries(tickwell_journal
  PUBLIC tickwell::calls
  PRIVATE PkgConfig::xxhash PkgConfig::zstd)
