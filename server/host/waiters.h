#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace tickwell::host {

// Those who wait for something to happen in a world. It belongs to that world's strand.
class Waiters {
 public:
  // `notify` is called once, and only if `owner` still lives.
  void Add(std::weak_ptr<void> owner, std::function<void()> notify) {
    // They may come and go on a world that never changes.
    if (waiters_.size() == waiters_.capacity())
      std::erase_if(waiters_, [](const auto& waiter) { return waiter.first.expired(); });
    waiters_.emplace_back(std::move(owner), std::move(notify));
  }

  void NotifyAll() {
    for (const auto& [owner, notify] : std::exchange(waiters_, {})) {
      if (const std::shared_ptr<void> alive = owner.lock()) notify();
    }
  }

 private:
  std::vector<std::pair<std::weak_ptr<void>, std::function<void()>>> waiters_;
};

}  // namespace tickwell::host
