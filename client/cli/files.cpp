#include "cli/files.h"

#include <filesystem>
#include <iostream>
#include <system_error>

#include "worldfile/world_file.h"

namespace tickwell::cli {

Result<v1::WorldConfig> LoadConfig(const std::string& path) {
  const worldfile::WorldFile file = worldfile::LoadWorldFile(path);
  for (const auto& diagnostic : file.diagnostics) std::cerr << diagnostic.ToString(path) << '\n';
  if (!file.config) return InvalidArgument("{} is not a usable world file", path);
  return *file.config;
}

Status AsFileError(const Status& status) {
  return status.code() == StatusCode::kNotFound ? InvalidArgument("{}", status.message()) : status;
}

Result<std::unique_ptr<journal::Player>> OpenPlayer(const std::string& path) {
  auto player = journal::Player::Open(journal::PosixFileSystem(), path);
  if (!player.ok()) return AsFileError(player.status());
  return player;
}

Status CheckOutput(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (path != "-" && (!exists(status) || is_regular_file(status))) return {};
  return InvalidArgument("--out: {} is not a plain file; name one", path);
}

}  // namespace tickwell::cli
