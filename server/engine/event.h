#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/attributes/threshold.h"
#include "engine/effects/effect.h"
#include "engine/entity_template.h"
#include "engine/storage/keys.h"
#include "engine/units.h"

namespace tickwell {

// In the order in which they happen to one entity within one microsecond.
enum class EventType : std::uint8_t {
  kSpawned,
  kTierChanged,
  kEffectEnded,
  kThreshold,
  // An update had all the cuts that it may have, so the rest of it is not exact.
  kOutOfCuts,
  kDespawned,
};

// Something that happened to one entity. What it points to belongs to the world's config.
struct Event {
  EventType type = EventType::kThreshold;
  bool entered = false;  // Whether the threshold now holds.
  Tier tier = Tier::kHigh;
  Tier previous_tier = Tier::kHigh;
  // Of a spawn: this entity and those whose ids follow. For other types, see IsFolded.
  std::uint32_t count = 1;

  EntityId id{};
  const EntityTemplate* kind = nullptr;
  const Threshold* threshold = nullptr;  // That flipped, or that despawned the entity.
  const Effect* effect = nullptr;
  double value = 0;  // Of the threshold's attribute, after the update or write.
  Micros time = 0;   // When it happened, which may be before the frame that reports it.
  std::uint64_t tick = 0;
  Key key;
};

// Whether the event only stands for `count` events of its entity and type, which a limit on events
// has taken away. See event_limit.h.
inline bool IsFolded(const Event& event) {
  return event.count > 1 && event.type != EventType::kSpawned;
}

// Orders by entity id, then time, then type, then the place in the config.
bool ComesBefore(const Event& a, const Event& b);
void SortEvents(std::span<Event> events);

std::vector<Event> ThresholdEventsIn(std::span<const Event> events);

}  // namespace tickwell
