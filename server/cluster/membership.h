#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "cluster/etcd.h"
#include "cluster/view.h"
#include "cluster/volume.h"
#include "engine/status.h"

namespace tickwell::cluster {

// Keeps this node in etcd, and a view of the others. The view may lag, so it only guides: who owns
// a world is settled by etcd's transactions and the fence. Threads may share it.
class Membership {
 public:
  Membership(Etcd& etcd, const Volume& volume) : etcd_(etcd), volume_(volume) {}

  // From now on it keeps a lease, and takes a new one if that is lost.
  void Join(std::string address);
  // Asks the others to give it no more worlds.
  Status AnnounceLeaving();
  // Gives up the lease, and with it every world.
  void Leave();

  Member Self() const;
  // Refuses unless etcd has lately renewed the lease.
  Status CheckContact() const;

  View CopyOfView() const;
  Revision RevisionOfView() const;
  std::optional<Member> OwnerOf(const std::string& world) const;

 private:
  using Clock = std::chrono::steady_clock;

  void KeepLease(const std::stop_token& stop);
  Status Renew();
  Status Register();
  void Follow(const std::stop_token& stop);

  Etcd& etcd_;
  const Volume& volume_;
  bool has_registered_ = false;  // Belongs to the keeper.

  mutable std::mutex mutex_;
  Member self_;
  Clock::time_point renewed_at_;
  std::string trouble_ = "it has not answered yet";
  View view_;

  std::jthread keeper_;
  std::jthread follower_;
};

}  // namespace tickwell::cluster
