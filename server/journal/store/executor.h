#pragma once

#include <functional>

#include "engine/status.h"

namespace tickwell::journal {

// Runs a task later, on a thread that may block.
using Executor = std::function<void(std::function<void()>)>;

// Is called exactly once, on any thread, when some work has ended.
using Done = std::function<void(const Status&)>;

}  // namespace tickwell::journal
