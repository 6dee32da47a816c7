#pragma once

#include <cstddef>
#include <functional>

#include "engine/base/floating_point.h"
#include "engine/workers.h"

namespace tickwell {

// Calls `task(i)` for each i below `count`: on the workers if that is worth waking them for.
template <typename Task>
void RunTasks(const Workers& workers, std::size_t count, std::size_t estimated_nanos,
              const Task& task) {
  if (workers.parallel_for && count > 1 && estimated_nanos >= workers.least_shared_nanos) {
    const auto on_any_thread = [&](std::size_t i) {
      const StandardFloatingPoint mode;
      task(i);
    };
    // A std::function that wraps a reference allocates nothing.
    workers.parallel_for(count, std::cref(on_any_thread));
    return;
  }
  for (std::size_t i = 0; i < count; ++i) task(i);
}

}  // namespace tickwell
