#include "engine/base/event_order.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace tickwell {

// Thresholds and effects lie in arrays, so their addresses are in config order. Until an event is
// finished, its `tick` numbers it among those of its update or write.
bool ComesBefore(const Event& a, const Event& b) {
  return std::tie(a.id, a.time, a.type, a.threshold, a.effect, a.tick) <
         std::tie(b.id, b.time, b.type, b.threshold, b.effect, b.tick);
}

void SortEvents(std::span<Event> events) {
  const auto order = [](const Event& a, const Event& b) { return ComesBefore(a, b); };
  // Entities that have never moved between chunks raise theirs in order.
  if (!std::ranges::is_sorted(events, order)) std::ranges::sort(events, order);
}

std::vector<Event> ThresholdEventsIn(std::span<const Event> events) {
  std::vector<Event> chosen;
  std::ranges::copy_if(events, std::back_inserter(chosen),
                       [](const Event& event) { return event.type == EventType::kThreshold; });
  return chosen;
}

}  // namespace tickwell
