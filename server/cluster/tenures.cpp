#include "cluster/tenures.h"

#include <spdlog/spdlog.h>

#include <latch>
#include <thread>
#include <tuple>
#include <utility>

#include "engine/names.h"
#include "host/await.h"

namespace tickwell::cluster {
namespace {

// Returns when all that they accepted is synced.
void StopHosts(const std::vector<std::shared_ptr<Tenure>>& tenures) {
  const auto stopped = std::make_shared<std::latch>(std::ssize(tenures));
  for (const auto& tenure : tenures) tenure->host->Stop([stopped] { stopped->count_down(); });
  stopped->wait();
}

void AwaitCalls(const Tenure& tenure, std::chrono::microseconds at_most) {
  const auto give_up_at = std::chrono::steady_clock::now() + at_most;
  while (tenure.calls > 0 && std::chrono::steady_clock::now() < give_up_at)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

Tenures::Tenures(Etcd& etcd, Fence& fence, const Volume& volume, host::Context context,
                 std::chrono::microseconds drain_timeout)
    : etcd_(etcd),
      fence_(fence),
      volume_(volume),
      context_(std::move(context)),
      drain_timeout_(drain_timeout) {}

std::shared_ptr<Tenure> Tenures::Find(const std::string& world, bool is_a_call) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_world_.find(world);
  if (found == by_world_.end()) return nullptr;
  if (!is_a_call) return found->second;
  ++found->second->calls;
  return {found->second.get(), [owner = found->second](Tenure* tenure) { --tenure->calls; }};
}

std::vector<std::shared_ptr<Tenure>> Tenures::All() const {
  std::vector<std::shared_ptr<Tenure>> all;
  const std::scoped_lock lock(mutex_);
  all.reserve(by_world_.size());
  for (const auto& [world, tenure] : by_world_) all.push_back(tenure);
  return all;
}

std::size_t Tenures::size() const {
  const std::scoped_lock lock(mutex_);
  return by_world_.size();
}

std::uint64_t Tenures::MemoryBytesOf(const std::string& world) const {
  const std::shared_ptr<Tenure> tenure = Find(world, /*is_a_call=*/false);
  return tenure ? tenure->MemoryBytes() : 0;
}

// It writes even a key that is this node's already. So a handover that timed out, and is still on
// its way through etcd, can no longer succeed, and only the lease can end a tenure unbidden.
Status Tenures::Claim(const std::string& world, const Entry& seen, const Member& self) {
  TICKWELL_RETURN_IF_ERROR(fence_.Check(self.lease));
  TICKWELL_ASSIGN_OR_RETURN(const auto revision,
                            etcd_.Replace({seen.key, self.address, self.lease, seen.revision}));
  if (!revision) return {};
  const auto tenure = Open(world, self.lease, *revision);
  if (!tenure.ok()) {
    std::ignore = etcd_.Replace({.key = seen.key, .revision = *revision});
    return Refusal(StatusCode::kUnavailable, "world {} cannot be opened just now: {}",
                   Quoted(world), tenure.status().message());
  }
  {
    const std::scoped_lock lock(mutex_);
    if (!is_closed_) {
      by_world_.emplace(world, *tenure);
      return {};
    }
  }
  StopHosts({*tenure});
  return {StatusCode::kUnavailable, "the server is stopping; try again later"};
}

Status Tenures::HandOver(const std::string& world, const Member& successor) {
  Status has_moved(StatusCode::kUnavailable, "the world has just moved; try again");
  const std::shared_ptr<Tenure> tenure = Take(world);
  if (!tenure) return has_moved;
  AwaitCalls(*tenure, drain_timeout_);
  StopHosts({tenure});
  TICKWELL_ASSIGN_OR_RETURN(
      const auto revision,
      etcd_.Replace({KeyOfWorld(world), successor.address, successor.lease, tenure->revision}));
  if (!revision) return has_moved;
  spdlog::info("handed world {} over to {}", world, successor.address);
  return {};
}

void Tenures::ReleaseIfEmpty(const std::string& world, bool forgets) {
  std::shared_ptr<Tenure> tenure;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = by_world_.find(world);
    if (found == by_world_.end() || found->second->calls > 0 || !found->second->IsEmpty()) return;
    tenure = by_world_.extract(found).mapped();
  }
  StopHosts({tenure});
  const bool has_request_ids =
      volume_.files().Open(tenure->directory->RequestsPath(), journal::OpenMode::kRead).ok();
  const Entry release{.key = KeyOfWorld(world), .revision = tenure->revision};
  // Its files must be closed first, or NFS would keep them.
  const Epoch epoch = std::exchange(tenure, nullptr)->epoch;
  if (forgets || !has_request_ids) volume_.Forget(world, epoch);
  std::ignore = etcd_.Replace(release);
}

void Tenures::Close(const std::string& world) {
  if (const std::shared_ptr<Tenure> tenure = Take(world)) StopHosts({tenure});
}

void Tenures::CloseAll() {
  std::vector<std::shared_ptr<Tenure>> all;
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    for (const auto& [world, tenure] : std::exchange(by_world_, {})) all.push_back(tenure);
  }
  StopHosts(all);
}

Result<std::shared_ptr<Tenure>> Tenures::Open(const std::string& world, Lease lease,
                                              Revision revision) {
  auto tenure = std::make_shared<Tenure>();
  tenure->world = world;
  tenure->lease = lease;
  tenure->revision = revision;
  const auto confirm = [&] {
    return host::Await([&](const host::Done& done) { fence_.Confirm(lease, done); });
  };
  TICKWELL_ASSIGN_OR_RETURN(tenure->epoch, volume_.Succeed(world, revision, confirm));
  TICKWELL_ASSIGN_OR_RETURN(
      tenure->directory,
      journal::DataDirectory::Open(volume_.files(), volume_.PathOf(world, tenure->epoch)));
  host::Context context = context_;
  context.storage->directory = tenure->directory.get();
  TICKWELL_RETURN_IF_ERROR(tenure->host.emplace(std::move(context)).OpenStoredWorlds());
  tenure->host->StartClocks();
  return tenure;
}

std::shared_ptr<Tenure> Tenures::Take(const std::string& world) {
  const std::scoped_lock lock(mutex_);
  auto found = by_world_.extract(world);
  return found ? std::move(found.mapped()) : nullptr;
}

}  // namespace tickwell::cluster
