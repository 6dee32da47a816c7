#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "engine/event.h"
#include "tickwell/v1/reply.pb.h"
#include "wire/limits.h"

namespace tickwell::wire {

v1::Event ToMessage(const Event& event);

// Counts all the events in a reply, and adds as many as it has room for.
template <typename Response>
void AddEvents(std::span<const Event> events, Response& response) {
  response.set_event_count(response.event_count() + events.size());
  const std::size_t room = kMaxEventsInReply - static_cast<std::size_t>(response.events_size());
  for (const Event& event : events.first(std::min(room, events.size()))) {
    *response.add_events() = ToMessage(event);
  }
}

}  // namespace tickwell::wire
