#include "cluster/task_queues.h"

#include <utility>

namespace tickwell::cluster {

void TaskQueues::Add(const std::string& world, std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (!queues_.contains(world)) threads_.executor()([this, world] { RunAll(world); });
  queues_[world].push_back(std::move(task));
}

bool TaskQueues::IsBusyWith(const std::string& world) const {
  const std::scoped_lock lock(mutex_);
  return queues_.contains(world);
}

void TaskQueues::RunAll(const std::string& world) {
  std::unique_lock lock(mutex_);
  for (auto& queue = queues_.at(world); !queue.empty(); queue.pop_front()) {
    std::function<void()> task = std::move(queue.front());
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
  queues_.erase(world);
}

}  // namespace tickwell::cluster
