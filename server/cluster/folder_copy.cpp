#include "cluster/folder_copy.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

#include "journal/files/new_file.h"
#include "journal/store/world_folder.h"

namespace tickwell::cluster {
namespace {

Result<std::vector<std::string>> FinishedFilesIn(journal::FileSystem& files,
                                                 const std::string& folder) {
  TICKWELL_ASSIGN_OR_RETURN(const auto entries, files.List(folder));
  std::vector<std::string> names;
  for (const journal::DirectoryEntry& entry : entries) {
    if (journal::IsWorldFile(entry.name)) names.push_back(entry.name);
  }
  return names;
}

bool Link(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::create_hard_link(from, to, error);
  return !error;
}

}  // namespace

Status CopyWorldFolder(journal::FileSystem& files, const std::string& from, const std::string& to) {
  TICKWELL_ASSIGN_OR_RETURN(const auto names, FinishedFilesIn(files, from));
  TICKWELL_RETURN_IF_ERROR(files.MakeDirectory(to));
  // By their names, the segments come first and in order.
  const auto snapshots = std::ranges::partition_point(names, journal::IsSegment);
  for (auto name = names.begin(); name != names.end(); ++name) {
    const bool may_change = name + 1 == snapshots;
    if (may_change || !Link(from + "/" + *name, to + "/" + *name))
      TICKWELL_RETURN_IF_ERROR(journal::CopyFile(files, from + "/" + *name, to + "/" + *name));
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto names_now, FinishedFilesIn(files, from));
  if (names_now != names)
    return Refusal(StatusCode::kUnavailable, "{} changed while it was read", from);
  return files.SyncDirectory(to);
}

}  // namespace tickwell::cluster
