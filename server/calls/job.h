// Runs a call's handler with all that goes around it. Live calls, recovery and replay all come
// here.
#pragma once

#include <functional>

#include "calls/table.h"
#include "calls/world_state.h"
#include "engine/status.h"

namespace tickwell::calls {

// If it leaves a step running, the call lasts until that ends (see frames.h), and no other job may
// run in between.
using Job = std::function<Status(WorldState&)>;

// The request's method must have a handler. Both messages must outlive the call.
Job JobFor(const Message& request, Message& response);

}  // namespace tickwell::calls
