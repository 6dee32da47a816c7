#pragma once

#include <cstddef>
#include <vector>

#include "engine/config.h"
#include "engine/rules/archetype.h"
#include "engine/storage/columns.h"
#include "engine/storage/deadline_index.h"
#include "engine/storage/directory.h"
#include "engine/storage/instance_column.h"
#include "engine/types.h"

namespace tickwell {

struct Chunk {
  Columns rows;
  InstanceColumn instances;
  DeadlineIndex wakes;
  DeadlineIndex cuts;  // Of those that are prompt.
};

// The entities of one archetype, tier and spread group, which always fall due together. All its
// chunks but the last are full.
struct Cohort {
  std::size_t index = 0;  // Among all the cohorts of its world.
  const Archetype* archetype = nullptr;
  const Directory* directory = nullptr;  // Its world's.
  Tier tier = Tier::kHigh;
  std::size_t spread_group = 0;
  std::size_t chunk_capacity = 0;

  // When the cohort was last due. Setting this is all it takes to update an entity whose rules are
  // not chained and whose thresholds stay as they are.
  Micros updated_at = 0;

  std::vector<Chunk> chunks;
  std::size_t size = 0;
};

// The span of world time that one frame covers.
struct FrameSpan {
  Micros start = 0;
  Micros end = 0;
};

// Whether time stands still for the cohort's entities.
inline bool IsFrozen(const Cohort& cohort) { return cohort.archetype->FreezesIn(cohort.tier); }

// The chunk filter: whether the frame updates the cohort's entities.
inline bool IsDue(const Cohort& cohort, FrameSpan frame) {
  const auto& lod = cohort.archetype->lod;
  if (!lod) return true;
  if (cohort.tier == Tier::kOff && lod->off_policy != OffPolicy::kTick) return false;
  const Micros interval = lod->interval[IndexOf(cohort.tier)];
  if (interval == 0) return true;
  const Micros offset = static_cast<Micros>(cohort.spread_group) * interval / Micros{kSpreadGroups};
  return (frame.end + offset) / interval > (frame.start + offset) / interval;
}

}  // namespace tickwell
