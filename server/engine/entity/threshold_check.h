// What follows when thresholds flip, after an update or a write.
#pragma once

#include <vector>

#include "engine/entity/entity_view.h"
#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/units.h"

namespace tickwell {

// Raises the event of a threshold that has just flipped. If the entity has thereby entered one
// that despawns, it is marked so, and that is raised too.
inline void ReportFlip(MutableEntity& entity, const Threshold& threshold, Micros time,
                       Micros check_time, std::vector<Event>& events) {
  Event& flip = entity.Raise(EventType::kThreshold, time, events);
  flip.threshold = &threshold;
  flip.value = entity.view().Value(threshold.attribute);
  flip.entered = threshold.test.HoldsFor(flip.value);
  if (!threshold.despawn || !flip.entered || entity.is_despawned) return;
  entity.is_despawned = true;
  entity.Raise(EventType::kDespawned, check_time, events).threshold = &threshold;
}

}  // namespace tickwell
