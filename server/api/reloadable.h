#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace tickwell::api {

// A setting that can be replaced while the server runs. Threads may share it.
template <typename T>
class Reloadable {
 public:
  explicit Reloadable(T value) { Set(std::move(value)); }

  // The pointer changes with each Set, and what it points to never does.
  std::shared_ptr<const T> Get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  void Set(T value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::make_shared<const T>(std::move(value));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_;
};

}  // namespace tickwell::api
