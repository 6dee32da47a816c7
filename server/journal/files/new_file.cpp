#include "journal/files/new_file.h"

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

std::string ParentOf(const std::string& path) {
  const std::string parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

}  // namespace tickwell::journal
