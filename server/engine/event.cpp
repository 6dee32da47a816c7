#include "engine/event.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace tickwell {

void SortEvents(std::span<Event> events) {
  // Thresholds and effects lie in arrays, so their addresses are in config order.
  const auto order = [](const Event& event) {
    return std::tuple(event.id, event.time, event.type, event.threshold, event.effect);
  };
  // Entities that have never moved between chunks raise theirs in order.
  if (!std::ranges::is_sorted(events, {}, order)) std::ranges::sort(events, {}, order);
}

std::vector<Event> ThresholdEventsIn(std::span<const Event> events) {
  std::vector<Event> chosen;
  std::ranges::copy_if(events, std::back_inserter(chosen),
                       [](const Event& event) { return event.type == EventType::kThreshold; });
  return chosen;
}

}  // namespace tickwell
