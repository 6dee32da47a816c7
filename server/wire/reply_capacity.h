#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "engine/engine.h"
#include "tickwell/v1/reply.pb.h"
#include "wire/events.h"

namespace tickwell::wire {

// How much more fits in the reply to a change. With the longest names, all of it stays under 4 MiB.
struct ReplyCapacity {
  static constexpr std::size_t kNumbers = 180'000;

  static constexpr std::size_t kEvents = 4'000;

  std::size_t events = kEvents;
  std::size_t event_text_bytes = kEvents * 3 * kMaxNameBytes;
  std::size_t skipped = 5'000;
  std::size_t numbers = kNumbers;
};

// Adds the event to a list of a reply, if there is room.
inline void AddIfItFits(const Event& event, google::protobuf::RepeatedPtrField<v1::Event>& list,
                        ReplyCapacity& capacity) {
  if (capacity.events == 0) return;
  capacity.event_text_bytes -= std::min(capacity.event_text_bytes, BytesOfTexts(event));
  capacity.events = capacity.event_text_bytes > 0 ? capacity.events - 1 : 0;
  Describe(event, *list.Add());
}

// Counts the event in a reply, and adds it if there is room.
template <typename Response>
void AddEvent(const Event& event, Response& response, ReplyCapacity& capacity) {
  response.set_event_count(response.event_count() + event.count);
  AddIfItFits(event, *response.mutable_events(), capacity);
}

// The same for all threshold events. For a step, it also has the
// refusals, and counts the updates that ran out of cuts.
template <typename Response>
void AddEvents(std::span<const Event> events, Response& response, ReplyCapacity& capacity) {
  for (const Event& event : events) {
    if (event.type == EventType::kThreshold) AddEvent(event, response, capacity);
    if constexpr (requires { response.refusals(); }) {
      if (event.type == EventType::kRefused)
        AddIfItFits(event, *response.mutable_refusals(), capacity);
    }
    if constexpr (requires { response.updates_out_of_cuts(); }) {
      if (event.type == EventType::kOutOfCuts)
        response.set_updates_out_of_cuts(response.updates_out_of_cuts() + event.count);
    }
  }
}

// Counts them all, and lists as many as there is room for.
inline void Describe(const Skipped& skipped, v1::Skipped& message, ReplyCapacity& capacity) {
  const auto those_that_fit = [&](const auto& all) {
    const auto first = std::span(all).first(std::min(capacity.skipped, all.size()));
    capacity.skipped -= first.size();
    return first;
  };
  message.set_count(static_cast<std::uint32_t>(skipped.ids.size() + skipped.keys.size()));
  for (const EntityId id : those_that_fit(skipped.ids)) message.add_ids(ToNumber(id));
  for (const std::string& key : those_that_fit(skipped.keys)) message.add_keys(key);
}

// Leaves the field unset if nothing was skipped.
template <typename Response>
void AddSkipped(const Skipped& skipped, Response& response, ReplyCapacity& capacity) {
  if (!skipped.ids.empty() || !skipped.keys.empty())
    Describe(skipped, *response.mutable_skipped(), capacity);
}

}  // namespace tickwell::wire
