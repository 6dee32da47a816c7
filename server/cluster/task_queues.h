#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "host/worker_pool.h"

namespace tickwell::cluster {

// Runs work that blocks on etcd or the volume: one task at a time for each world, in order.
// Threads may share it.
class TaskQueues {
 public:
  void Add(const std::string& world, std::function<void()> task);
  bool IsBusyWith(const std::string& world) const;
  // Waits for those that are left. None may be added later.
  void Join() { threads_.Join(); }

 private:
  void RunAll(const std::string& world);

  mutable std::mutex mutex_;
  std::map<std::string, std::deque<std::function<void()>>> queues_;
  host::WorkerPool threads_{8, /*spare_threads=*/8};
};

}  // namespace tickwell::cluster
