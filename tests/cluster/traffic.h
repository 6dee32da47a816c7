#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "cluster/test_cluster.h"
#include "engine/status.h"

namespace tickwell {

// A writer and a watcher on each node, all on the world `default`, which it makes. Each change adds
// one to its writer's counter and spawns an entity.
class Traffic {
 public:
  Traffic();

  // Waits until the writer on each of these nodes has had some more changes acknowledged.
  void AwaitProgress(const std::vector<std::size_t>& nodes = {0, 1, 2}) const;

  // Stops, and returns all that is wrong with the history.
  std::vector<std::string> Finish();

 private:
  void Write(const std::stop_token& stop, std::size_t node);
  void Watch(const std::stop_token& stop, std::size_t node);
  void CheckFinalState(std::uint64_t changes);
  void Fault(const std::string& fault);

  std::array<std::atomic<std::uint64_t>, TestCluster::kSize> acknowledged_{};
  std::array<std::atomic<std::uint64_t>, TestCluster::kSize> watched_{};
  std::atomic<bool> has_faults_ = false;
  std::mutex mutex_;
  std::vector<std::uint64_t> sequences_;
  std::vector<std::string> faults_;
  std::vector<std::jthread> writers_;
  std::vector<std::jthread> watchers_;
};

}  // namespace tickwell
