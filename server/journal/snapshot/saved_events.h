// The events that a world keeps for its watchers as a message, and back.
#pragma once

#include <cstdint>

#include "calls/event_log.h"
#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// Saves some of the events from `position` on, and returns the position after them.
std::uint64_t SaveEvents(const calls::EventLog& log, std::uint64_t position,
                         v1::SavedEvents& saved);

Status LoadEvents(const v1::SavedEvents& saved, calls::EventLog& log);

}  // namespace tickwell::journal
