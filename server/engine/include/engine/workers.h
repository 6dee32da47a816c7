#pragma once

#include <cstddef>
#include <functional>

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
};

}  // namespace tickwell
