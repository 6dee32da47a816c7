// What follows when thresholds flip, after an update or a write.
#pragma once

#include <vector>

#include "engine/event.h"
#include "engine/regeneration/entity_state.h"
#include "engine/regeneration/subject.h"
#include "engine/units.h"

namespace tickwell {

// Raises the event of a threshold that has just flipped. If the subject has thereby entered one
// that despawns, it is marked so, and that is raised too.
inline void ReportFlip(Subject& subject, const Threshold& threshold, Micros time, Micros check_time,
                       std::vector<Event>& events) {
  Event& flip = subject.Raise(EventType::kThreshold, time, events);
  flip.threshold = &threshold;
  flip.value = subject.state().Value(threshold.attribute);
  flip.entered = threshold.test.HoldsFor(flip.value);
  if (!threshold.despawn || !flip.entered || subject.is_despawned) return;
  subject.is_despawned = true;
  subject.Raise(EventType::kDespawned, check_time, events).threshold = &threshold;
}

}  // namespace tickwell
