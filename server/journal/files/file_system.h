// All that the journal asks of a disk. It is handed in, so that tests can lose power.
//
// A refusal names the path. Its code is kResourceExhausted for a full disk, kNotFound for a missing
// file, kUnavailable while the process is out of descriptors or memory, and kInternal for the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <chrono>
#include <functional>
#include "engine/status.h"

namespace tickwell::journal {

// An open file. It stays usable when it is renamed or removed.
class File {
 public:
  virtual ~File() = default;

  // Fewer bytes only at the end of the file.
  virtual Result<std::string> Read(std::uint64_t offset, std::size_t bytes) = 0;
  // After a refusal, some of the bytes may be there.
  virtual Status Append(std::string_view bytes) = 0;
  virtual Status Truncate(std::uint64_t size) = 0;
  // Makes the contents survive a power loss. The file's name needs SyncDirectory too.
  virtual Status Sync() = 0;
};

enum class OpenMode : std::uint8_t { kRead, kAppend, kCreate };

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;
  std::uint64_t size = 0;
};

// Threads may share it.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // kCreate empties a file that exists.
  virtual Result<std::unique_ptr<File>> Open(const std::string& path, OpenMode mode) = 0;
  // Keeps any other process from locking the file until it is closed, or refuses with
  // kFailedPrecondition. It makes the file if need be.
  virtual Result<std::unique_ptr<File>> Lock(const std::string& path) = 0;

  // Sorted by name.
  virtual Result<std::vector<DirectoryEntry>> List(const std::string& directory) = 0;
  // It may exist already.
  virtual Status MakeDirectory(const std::string& path) = 0;
  // In one step. It replaces a file, but not a directory that holds anything.
  virtual Status Rename(const std::string& from, const std::string& to) = 0;
  // A file, or an empty directory.
  virtual Status Remove(const std::string& path) = 0;
  virtual Status SyncDirectory(const std::string& path) = 0;
};

// The real one.
FileSystem& PosixFileSystem();

// The same, which tells how long each sync of a file or directory took.
using SyncListener = std::function<void(std::chrono::nanoseconds)>;
std::unique_ptr<FileSystem> TimedPosixFileSystem(SyncListener on_sync);

}  // namespace tickwell::journal
