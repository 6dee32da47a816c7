#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/status.h"
#include "journal/files/file_system.h"

namespace tickwell::journal {

// A file that appears under its name whole and synced, or not at all.
class NewFile {
 public:
  // Until then it has this after its name.
  static constexpr std::string_view kSuffix = ".unfinished";

  static Result<NewFile> Create(FileSystem& files, std::string path);
  static Status Write(FileSystem& files, std::string path, std::string_view bytes);

  NewFile(NewFile&&) = default;
  ~NewFile();

  std::uint64_t size() const { return size_; }
  // Where it can be read before it is committed.
  std::string unfinished_path() const { return path_ + std::string(kSuffix); }

  Status Append(std::string_view bytes);
  // Replaces any file that has the name.
  Status Commit();

 private:
  NewFile(FileSystem& files, std::string path, std::unique_ptr<File> file);

  FileSystem* files_;
  std::string path_;
  std::unique_ptr<File> file_;  // Until it is committed.
  std::uint64_t size_ = 0;
};

// As a NewFile.
Status CopyFile(FileSystem& files, const std::string& from, const std::string& to);

// The directory that holds a path.
std::string ParentOf(const std::string& path);

}  // namespace tickwell::journal
