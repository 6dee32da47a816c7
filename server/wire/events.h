#pragma once

#include <bitset>
#include <cstddef>

#include "engine/event.h"
#include "engine/status.h"
#include "tickwell/v1/reply.pb.h"

namespace tickwell::wire {

// Unspecified for what only the server needs to hear of.
v1::EventType TypeOf(const Event& event);

using EventTypes = std::bitset<v1::EventType_ARRAYSIZE>;
// Of a request's field `types`. Without any, it is threshold events. Rewinds are always among them.
Result<EventTypes> ToEventTypes(const google::protobuf::RepeatedField<int>& types);

// That of a despawn which format version 1 stored, since that kept none.
inline constexpr Position kUnknownPosition = {kInfinity, kInfinity, kInfinity};

// Of the names, the key and the sources in its message.
std::size_t BytesOfTexts(const Event& event);

void Describe(const Event& event, v1::Event& message);

}  // namespace tickwell::wire
