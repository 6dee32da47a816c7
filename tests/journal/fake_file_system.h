#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "journal/files/file_system.h"

namespace tickwell::journal {

// A disk in memory that promises no more than POSIX does. What was not synced may be lost, torn or
// kept, file by file and name by name. For one thread.
class FakeFileSystem final : public FileSystem {
 public:
  static constexpr std::uint64_t kNoOperation = std::numeric_limits<std::uint64_t>::max();

  // Operations that change the disk are counted from 0.
  struct Faults {
    // This one is left half done, and all from here on fail.
    std::uint64_t dies_at = kNoOperation;
    // Only this one fails.
    std::uint64_t fails_at = kNoOperation;
    bool is_full = false;
    bool has_no_descriptors = false;
    // May change bytes on their way to a file, as a bug in a writer would.
    std::function<void(const std::string& path, std::string& bytes)> on_append;
    // Says which syncs only pretend, by their path.
    std::function<bool(const std::string&)> skips_sync;
  };

  FakeFileSystem() = default;
  // Of one that has just lost power.
  FakeFileSystem(const FakeFileSystem& other);

  // Also starts the count of operations again.
  void SetFaults(Faults faults);
  std::uint64_t operations() const { return operations_; }
  std::uint64_t syncs() const { return syncs_; }

  void LosePower(std::mt19937_64& random);

  // Every file, by its path. A change to one is not counted as an operation.
  std::map<std::string, std::string*> Files();

  Result<std::unique_ptr<File>> Open(const std::string& path, OpenMode mode) override;
  Result<std::unique_ptr<File>> Lock(const std::string& path) override;
  Result<std::vector<DirectoryEntry>> List(const std::string& directory) override;
  Status MakeDirectory(const std::string& path) override;
  Status Rename(const std::string& from, const std::string& to) override;
  Status Remove(const std::string& path) override;
  Status SyncDirectory(const std::string& path) override;

 private:
  class FakeFile;
  struct Node;
  using NodePointer = std::shared_ptr<Node>;
  // A null node is a name that is removed.
  using Entries = std::map<std::string, NodePointer>;

  struct Node {
    bool is_directory = false;
    std::string bytes;
    std::string synced_bytes;
    // After a failed sync, Linux forgets that these bytes have yet to be written.
    std::size_t forgotten_begin = 0;
    std::size_t forgotten_end = 0;
    Entries entries;
    Entries synced_entries;
    std::vector<Entries> unsynced_changes;
  };

  static NodePointer Clone(const Node& node);
  static void ApplyChange(const Entries& change, Entries& entries);
  static void LosePowerIn(Node& node, std::mt19937_64& random);
  static void CollectFiles(Node& directory, const std::string& prefix,
                           std::map<std::string, std::string*>& files);

  Status BeginOperation(const std::string& path);
  Result<NodePointer> Find(const std::string& path) const;
  // To names in the directory that holds `path`.
  Status Change(const std::string& path, const Entries& change);

  NodePointer root_ = std::make_shared<Node>(Node{.is_directory = true});
  Faults faults_;
  std::uint64_t operations_ = 0;
  std::uint64_t syncs_ = 0;
};

}  // namespace tickwell::journal
