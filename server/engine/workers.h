#pragma once

#include <cstddef>
#include <functional>

#include "engine/floating_point.h"

namespace tickwell {

// It must call `task(i)` once for each i below `count`, in any order and on any threads, and return
// when all have returned.
using ParallelFor =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

// The threads that the engine borrows, such as a game's job system.
struct Workers {
  // Without one, all work stays on the calling thread.
  ParallelFor parallel_for;
  // Less work than this is done sooner than another thread wakes up.
  std::size_t least_shared_nanos = 100'000;

  template <typename Task>
  void Run(std::size_t count, std::size_t estimated_nanos, const Task& task) const {
    if (parallel_for && count > 1 && estimated_nanos >= least_shared_nanos) {
      const auto on_any_thread = [&](std::size_t i) {
        const StandardFloatingPoint mode;
        task(i);
      };
      // A std::function that wraps a reference allocates nothing.
      parallel_for(count, std::cref(on_any_thread));
      return;
    }
    for (std::size_t i = 0; i < count; ++i) task(i);
  }
};

}  // namespace tickwell
