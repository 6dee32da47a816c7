#include "journal/store/data_directory.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "journal/files/new_file.h"
#include "journal/files/parts.h"
#include "stored/records.h"

namespace tickwell::journal {
namespace {

constexpr std::size_t kMaxWorldNameBytes = 64;
// No world's name starts like this.
constexpr std::string_view kScratchPrefix = ".scratch-";

std::string WithoutTrailingSlashes(std::string path) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  return path;
}

}  // namespace

Status RequestFile::Load(calls::IdempotencyCache& cache) {
  auto reader = RecordReader::Open(directory_.files(), directory_.RequestsPath(),
                                   stored::FileKind::kRequests);
  if (!reader.ok())
    return reader.status().code() == StatusCode::kNotFound ? Status() : reader.status();
  v1::RememberedRequest entry;
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, reader->NextOfLog(/*may_be_torn=*/true));
    if (!payload) break;
    TICKWELL_RETURN_IF_ERROR(reader->Locate(stored::ParseStored(*payload, entry)));
    is_in_doubt_ = entry.pending_case() != v1::RememberedRequest::PENDING_NOT_SET;
    if (!is_in_doubt_) cache.Add(entry);
  }
  if (!is_in_doubt_) return {};
  TICKWELL_ASSIGN_OR_RETURN(const bool counts, HasTakenEffect(entry));
  entry.clear_pending();
  if (counts) cache.Add(std::move(entry));
  return {};
}

Status RequestFile::SavePending(const calls::IdempotencyCache& cache,
                                const v1::RememberedRequest& entry) {
  // Compact the file once half of its entries are of forgotten calls. Each call takes two.
  if (!entries_ || *entries_ > 4 * cache.size()) TICKWELL_RETURN_IF_ERROR(SaveAll(cache));
  is_in_doubt_ = true;
  return Append(entry);
}

Status RequestFile::SaveNewest(const calls::IdempotencyCache& cache) {
  is_in_doubt_ = true;
  if (!entries_) return SaveAll(cache);
  TICKWELL_RETURN_IF_ERROR(Append(cache.newest()));
  is_in_doubt_ = false;
  return {};
}

Status RequestFile::SaveAll(const calls::IdempotencyCache& cache) {
  entries_.reset();
  std::uint64_t entries = 0;
  std::string bytes = stored::FileHeader(stored::FileKind::kRequests);
  for (const auto& entry : cache.Entries())
    stored::AppendRecord(++entries, entry->SerializeAsString(), bytes);
  TICKWELL_RETURN_IF_ERROR(
      NewFile::Write(directory_.files(), directory_.RequestsPath(), bytes + stored::Seal(entries)));
  entries_ = entries;
  is_in_doubt_ = false;
  return {};
}

Result<bool> RequestFile::HasTakenEffect(const v1::RememberedRequest& pending) const {
  TICKWELL_ASSIGN_OR_RETURN(const auto names, directory_.WorldNames());
  return pending.has_makes() ? std::ranges::count(names, pending.makes()) > 0
                             : std::ranges::count(names, pending.deletes()) == 0;
}

Status RequestFile::Append(const v1::RememberedRequest& entry) {
  const std::uint64_t number = std::exchange(entries_, std::nullopt).value_or(0) + 1;
  std::string record;
  stored::AppendRecord(number, entry.SerializeAsString(), record);
  TICKWELL_ASSIGN_OR_RETURN(const auto file,
                            directory_.files().Open(directory_.RequestsPath(), OpenMode::kAppend));
  TICKWELL_RETURN_IF_ERROR(file->Append(record));
  TICKWELL_RETURN_IF_ERROR(file->Sync());
  TICKWELL_RETURN_IF_ERROR(file->Append(stored::Seal(number)));
  entries_ = number;
  return {};
}

Status CheckWorldName(const std::string& name) {
  const auto is_alphanumeric = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  const auto is_allowed = [&](unsigned char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  };
  if (name.size() <= kMaxWorldNameBytes && is_alphanumeric(static_cast<unsigned char>(name[0])) &&
      std::ranges::all_of(name, is_allowed)) {
    return {};
  }
  return InvalidArgument(
      "world: {} is no usable name; use up to {} letters (A to Z), digits, `-`, `_` and `.`, and "
      "start with a letter or digit",
      Quoted(name), kMaxWorldNameBytes);
}

Status MakeDirectories(FileSystem& files, const std::string& path) {
  const std::string parent = ParentOf(path);
  if (files.List(parent).status().code() == StatusCode::kNotFound && parent != path) {
    TICKWELL_RETURN_IF_ERROR(MakeDirectories(files, parent));
  }
  // An existing directory may be a mounted volume, whose parent this user cannot read.
  const bool is_in_use = [&] {
    const auto entries = files.List(path);
    return entries.ok() && (!entries->empty() || !files.List(parent).ok());
  }();
  if (is_in_use) return {};
  TICKWELL_RETURN_IF_ERROR(files.MakeDirectory(path));
  return files.SyncDirectory(parent);
}

DataDirectory::DataDirectory(FileSystem& files, std::string path, std::unique_ptr<File> lock)
    : files_(files), path_(std::move(path)), lock_(std::move(lock)) {}

Result<std::unique_ptr<DataDirectory>> DataDirectory::Open(FileSystem& files,
                                                           const std::string& path) {
  TICKWELL_RETURN_IF_ERROR(MakeDirectories(files, WithoutTrailingSlashes(path)));
  TICKWELL_RETURN_IF_ERROR(MakeDirectories(files, WithoutTrailingSlashes(path) + "/worlds"));
  TICKWELL_ASSIGN_OR_RETURN(auto directory, OpenAsItIs(files, path));
  // The last process may have ended between a rename and its sync.
  TICKWELL_RETURN_IF_ERROR(files.SyncDirectory(directory->WorldsPath()));
  TICKWELL_ASSIGN_OR_RETURN(const auto entries, files.List(directory->WorldsPath()));
  for (const DirectoryEntry& entry : entries) {
    if (!entry.name.starts_with(kScratchPrefix)) continue;
    TICKWELL_RETURN_IF_ERROR(directory->RemoveFolder(directory->FolderOf(entry.name).path));
  }
  return directory;
}

Result<std::unique_ptr<DataDirectory>> DataDirectory::OpenAsItIs(FileSystem& files,
                                                                 const std::string& path) {
  const std::string root = WithoutTrailingSlashes(path);
  if (files.List(root + "/" + kClusterFolder).ok()) {
    return InvalidArgument(
        "{0} is a cluster's volume; give --etcd, or name one world's folder, {0}/{1}/WORLD/EPOCH",
        root, kClusterFolder);
  }
  if (files.List(root + "/worlds").status().code() == StatusCode::kNotFound)
    return InvalidArgument("{} is no data directory, since it has no folder `worlds`", path);
  auto lock = files.Lock(root + "/lock");
  if (lock.status().code() == StatusCode::kFailedPrecondition) {
    return Refusal(StatusCode::kFailedPrecondition, "another server is using {}; stop it first",
                   path);
  }
  TICKWELL_RETURN_IF_ERROR(lock.status());
  return std::make_unique<DataDirectory>(files, root, *std::move(lock));
}

Result<std::vector<std::string>> DataDirectory::WorldNames() const {
  TICKWELL_ASSIGN_OR_RETURN(const auto entries, files_.List(WorldsPath()));
  std::vector<std::string> names;
  for (const DirectoryEntry& entry : entries) {
    // List even an entry that is no folder, as it may be a link to a volume that is missing.
    if (CheckWorldName(entry.name).ok()) names.push_back(entry.name);
  }
  return names;
}

Result<WorldFolder> DataDirectory::Stage(const PartSource& snapshot) {
  const WorldFolder staged{&files_, NewScratchPath()};
  TICKWELL_RETURN_IF_ERROR(files_.MakeDirectory(staged.path));
  const Status written = staged.StartAt(0, snapshot);
  if (written.ok()) return staged;
  Discard(staged);
  return written;
}

Status DataDirectory::Install(const WorldFolder& staged, const std::string& name) {
  TICKWELL_RETURN_IF_ERROR(CheckWorldName(name));
  TICKWELL_RETURN_IF_ERROR(files_.Rename(staged.path, FolderOf(name).path));
  const Status synced = files_.SyncDirectory(WorldsPath());
  if (!synced.ok()) std::ignore = files_.Rename(FolderOf(name).path, staged.path);
  return synced;
}

// Whatever is left goes at the next start.
void DataDirectory::Discard(const WorldFolder& staged) {
  // Until this sync, a power loss could bring the folder back under a world's name.
  if (files_.SyncDirectory(WorldsPath()).ok()) std::ignore = RemoveFolder(staged.path);
}

Status DataDirectory::Remove(const std::string& name) {
  TICKWELL_RETURN_IF_ERROR(CheckWorldName(name));
  const std::string scratch = NewScratchPath();
  const Status moved = files_.Rename(FolderOf(name).path, scratch);
  // An earlier try may have come this far.
  if (moved.code() != StatusCode::kNotFound) TICKWELL_RETURN_IF_ERROR(moved);
  TICKWELL_RETURN_IF_ERROR(files_.SyncDirectory(WorldsPath()));
  std::ignore = RemoveFolder(scratch);
  return {};
}

std::string DataDirectory::NewScratchPath() {
  return FolderOf(std::string(kScratchPrefix) + std::to_string(++scratch_folders_)).path;
}

Status DataDirectory::RemoveFolder(const std::string& path) {
  // A link to a folder goes at once, and what it points to stays.
  if (files_.Remove(path).ok()) return {};
  TICKWELL_ASSIGN_OR_RETURN(const auto entries, files_.List(path));
  for (const DirectoryEntry& entry : entries)
    TICKWELL_RETURN_IF_ERROR(RemoveFolder(path + "/" + entry.name));
  return files_.Remove(path);
}

}  // namespace tickwell::journal
