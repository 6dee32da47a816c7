#pragma once

#include <cstdint>
#include <span>

#include "engine/attributes/threshold.h"
#include "engine/units.h"

namespace tickwell {

// A change in the truth of one threshold on one entity.
struct Event {
  EntityId id{};
  const Threshold* threshold = nullptr;  // Owned by the world.
  bool entered = false;
  double value = 0;  // The attribute after the update or write.
  Micros time = 0;   // When the change happened, which may be before the frame that reports it.
  std::uint64_t tick = 0;
};

// Orders by entity id, then time, then the threshold's place in the config.
void SortEvents(std::span<Event> events);

}  // namespace tickwell
