#include "cluster/errands.h"

#include <utility>

namespace tickwell::cluster {

void Errands::Add(const std::string& world, std::function<void()> errand) {
  const std::scoped_lock lock(mutex_);
  if (!queues_.contains(world)) threads_.executor()([this, world] { RunAll(world); });
  queues_[world].push_back(std::move(errand));
}

bool Errands::IsBusyWith(const std::string& world) const {
  const std::scoped_lock lock(mutex_);
  return queues_.contains(world);
}

void Errands::RunAll(const std::string& world) {
  std::unique_lock lock(mutex_);
  for (auto& queue = queues_.at(world); !queue.empty(); queue.pop_front()) {
    std::function<void()> errand = std::move(queue.front());
    lock.unlock();
    std::exchange(errand, nullptr)();
    lock.lock();
  }
  queues_.erase(world);
}

}  // namespace tickwell::cluster
