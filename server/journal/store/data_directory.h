#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/parts.h"
#include "journal/store/world_folder.h"

namespace tickwell::journal {

// A data directory that has this is a cluster's volume.
inline constexpr const char* kClusterFolder = "cluster";

// Refuses a name that is not plain enough to be safe in a path, a log line and a URL.
Status CheckWorldName(const std::string& name);

// The directory that holds a server's worlds, each in a folder of its name under `worlds`. A world
// comes and goes by one rename. The functions block, and threads may share them.
class DataDirectory {
 public:
  // Makes the directory if need be, locks it, and clears what a crash left half made or half
  // removed.
  static Result<std::unique_ptr<DataDirectory>> Open(FileSystem& files, const std::string& path);
  // Only locks one that exists.
  static Result<std::unique_ptr<DataDirectory>> OpenAsItIs(FileSystem& files,
                                                           const std::string& path);

  DataDirectory(FileSystem& files, std::string path, std::unique_ptr<File> lock);

  FileSystem& files() const { return files_; }
  const std::string& path() const { return path_; }
  std::string RequestsPath() const { return path_ + "/requests"; }

  Result<std::vector<std::string>> WorldNames() const;
  WorldFolder FolderOf(const std::string& name) const {
    return {&files_, WorldsPath() + "/" + name};
  }

  // Writes a new world's files where no restart will find them. Install or Discard must follow.
  Result<WorldFolder> Stage(const PartSource& snapshot);
  Status Install(const WorldFolder& staged, const std::string& name);
  void Discard(const WorldFolder& staged);

  Status Remove(const std::string& name);

 private:
  std::string WorldsPath() const { return path_ + "/worlds"; }
  std::string NewScratchPath();
  Status RemoveFolder(const std::string& path);

  FileSystem& files_;
  std::string path_;
  std::unique_ptr<File> lock_;
  std::atomic<std::uint64_t> scratch_folders_ = 0;
};

// With any parents that it lacks, and synced.
Status MakeDirectories(FileSystem& files, const std::string& path);

}  // namespace tickwell::journal
