#pragma once

#include <algorithm>
#include <cstddef>

#include "engine/base/row.h"
#include "engine/storage/entity.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/schedule.h"
#include "engine/units.h"

namespace tickwell {

// An entity that pulses fewer times than this in a frame costs it little more than any that wakes.
inline constexpr Micros kFewPulses = 16;

// No fewer than an update until `end` would make, since it counts dormant instances too.
inline std::size_t EstimatePulses(const ConstEntity& entity, Micros end) {
  Micros pulses = 0;
  for (const Instance& instance : entity.instances()) {
    if (const auto every = entity.kind().effects[instance.effect].every)
      pulses +=
          1 + std::max<Micros>(std::min(instance.ends_at(), end) - entity.updated_at(), 0) / *every;
  }
  return static_cast<std::size_t>(pulses);
}

// Calls `visit(entity, pulses)` for each entity that is due in the frame and may pulse more than a
// few times. In a frame that is too short for that, it looks at none.
template <typename Visit>
void ForEachBusyEntity(const EntityStore& entities, FrameSpan frame, Micros shortest_period,
                       const Visit& visit) {
  for (const Cohort& cohort : entities.cohorts()) {
    if ((frame.end - cohort.updated_at) / kFewPulses < shortest_period || !IsDue(cohort, frame))
      continue;
    for (const Chunk& chunk : cohort.chunks) {
      chunk.wakes.ForEachDueLine(static_cast<double>(frame.end), [&](std::size_t line) {
        const std::size_t end = std::min((line + 1) * kRowsPerCacheLine, chunk.rows.size());
        for (std::size_t row = line * kRowsPerCacheLine; row < end; ++row) {
          if (chunk.rows[row].time(*cohort.kind->wake_column) > frame.end) continue;
          const ConstEntity entity{cohort, chunk, row};
          const std::size_t pulses = EstimatePulses(entity, frame.end);
          if (pulses > kFewPulses) visit(entity, pulses);
        }
      });
    }
  }
}

}  // namespace tickwell
