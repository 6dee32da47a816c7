#pragma once

#include <span>

#include "engine/event.h"

namespace tickwell {

// Orders by entity id, then time, then type, then the place in the config.
bool ComesBefore(const Event& a, const Event& b);
void SortEvents(std::span<Event> events);

}  // namespace tickwell
