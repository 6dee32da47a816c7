#include "journal/files/new_file.h"

#include <cstddef>
#include <filesystem>
#include <tuple>
#include <utility>

namespace tickwell::journal {
namespace {

std::string Unfinished(const std::string& path) { return path + std::string(NewFile::kSuffix); }

}  // namespace

NewFile::NewFile(FileSystem& files, std::string path, std::unique_ptr<File> file)
    : files_(&files), path_(std::move(path)), file_(std::move(file)) {}

NewFile::~NewFile() {
  if (file_) std::ignore = files_->Remove(Unfinished(path_));
}

Result<NewFile> NewFile::Create(FileSystem& files, std::string path) {
  TICKWELL_ASSIGN_OR_RETURN(auto file, files.Open(Unfinished(path), OpenMode::kCreate));
  return NewFile(files, std::move(path), std::move(file));
}

Status NewFile::Write(FileSystem& files, std::string path, std::string_view bytes) {
  TICKWELL_ASSIGN_OR_RETURN(NewFile file, Create(files, std::move(path)));
  TICKWELL_RETURN_IF_ERROR(file.Append(bytes));
  return file.Commit();
}

Status NewFile::Append(std::string_view bytes) {
  size_ += bytes.size();
  return file_->Append(bytes);
}

Status NewFile::Commit() {
  TICKWELL_RETURN_IF_ERROR(file_->Sync());
  TICKWELL_RETURN_IF_ERROR(files_->Rename(Unfinished(path_), path_));
  file_.reset();
  return files_->SyncDirectory(ParentOf(path_));
}

Status CopyFile(FileSystem& files, const std::string& from, const std::string& to) {
  constexpr std::size_t kBytesPerCopy = std::size_t{1} << 20;
  TICKWELL_ASSIGN_OR_RETURN(const auto original, files.Open(from, OpenMode::kRead));
  TICKWELL_ASSIGN_OR_RETURN(NewFile copy, NewFile::Create(files, to));
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const std::string bytes, original->Read(copy.size(), kBytesPerCopy));
    TICKWELL_RETURN_IF_ERROR(copy.Append(bytes));
    if (bytes.size() < kBytesPerCopy) return copy.Commit();
  }
}

std::string ParentOf(const std::string& path) {
  const std::string parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

}  // namespace tickwell::journal
