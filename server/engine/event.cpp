#include "engine/event.h"

#include <algorithm>
#include <tuple>

namespace tickwell {

void SortEvents(std::span<Event> events) {
  // One entity's thresholds share an array, so their addresses are in config order.
  std::ranges::sort(events, {}, [](const Event& event) {
    return std::tuple(event.id, event.time, event.threshold);
  });
}

}  // namespace tickwell
