#pragma once

#include <vector>

#include "engine/commands.h"
#include "engine/event.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// Treats the ids in the order given, and returns the events in that order.
Result<std::vector<Event>> Modify(World& world, const ModifyCommand& command);

}  // namespace tickwell
