#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cluster/etcd.h"
#include "cluster/fence.h"
#include "cluster/view.h"
#include "cluster/volume.h"
#include "engine/status.h"
#include "host/host.h"
#include "journal/store/data_directory.h"

namespace tickwell::cluster {

// This node's claim on one world name. It has a host to itself, which knows nothing of the cluster.
struct Ownership {
  std::string world;
  Lease lease = Lease::kNone;
  Revision revision = 0;  // At which it took the world's key.
  Epoch epoch = 0;
  std::unique_ptr<journal::DataDirectory> directory;
  std::optional<host::Host> host;
  std::atomic<int> calls = 0;  // Under way, but for watches.

  bool IsEmpty() const { return host->ListWorlds().worlds().empty(); }
  std::uint64_t MemoryBytes() const {
    const std::vector<host::WorldUsage> usage = host->Usage();
    return usage.empty() ? 0 : usage.front().memory_bytes;
  }
};

// What this node owns. Those functions that block must run as tasks of their world.
class OwnedWorlds {
 public:
  // Each host gets a copy of `context`, with its own directory.
  OwnedWorlds(Etcd& etcd, Fence& fence, const Volume& volume, host::Context context,
              std::chrono::microseconds drain_timeout);

  // Null if there is none. If `counts_as_call`, it counts as one for as long as the result lives.
  std::shared_ptr<Ownership> Find(const std::string& world, bool counts_as_call) const;
  std::vector<std::shared_ptr<Ownership>> All() const;
  std::size_t size() const;
  // 0 if there is none.
  std::uint64_t MemoryBytesOf(const std::string& world) const;

  // These block.

  // Takes the world's key, which was `seen` to be free or this node's, and opens the world if there
  // is one. If the key has changed since, it does nothing.
  Status Claim(const std::string& world, const Entry& seen, const Member& self);
  Status HandOver(const std::string& world, const Member& successor);
  // Gives up a name that has no world and no calls. A deleted world's request ids stay
  // unless `removes_folder`.
  void ReleaseIfEmpty(const std::string& world, bool removes_folder);
  // Without telling etcd.
  void Close(const std::string& world);
  // Likewise, and refuses all later claims. It need not be a task.
  void CloseAll();

 private:
  Result<std::shared_ptr<Ownership>> Open(const std::string& world, Lease lease, Revision revision);
  std::shared_ptr<Ownership> Extract(const std::string& world);

  Etcd& etcd_;
  Fence& fence_;
  const Volume& volume_;
  const host::Context context_;
  const std::chrono::microseconds drain_timeout_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Ownership>> by_world_;
  bool is_closed_ = false;
};

}  // namespace tickwell::cluster
