#pragma once

#include <cstddef>

#include "engine/event.h"
#include "tickwell/v1/reply.pb.h"

namespace tickwell::wire {

// Unspecified for what only the server needs to hear of.
v1::EventType TypeOf(const Event& event);

// Of the names, the key and the sources in its message.
std::size_t BytesOfTexts(const Event& event);

void Describe(const Event& event, v1::Event& message);

}  // namespace tickwell::wire
