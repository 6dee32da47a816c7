#pragma once

#include <functional>
#include <optional>

#include "engine/status.h"
#include "host/world_state.h"

namespace tickwell::host {

// Is called exactly once, on any thread, when a call has ended.
using Done = std::function<void(const Status&)>;

// Works on one call. It returns nothing if it has more to do: it is then run again, with no other
// job of that world in between, after other worlds have had a turn on the thread.
using Job = std::function<std::optional<Status>(WorldState&)>;

}  // namespace tickwell::host
