// Working on a stored entity in place: Open it, advance or write the subject, and Close it.
#pragma once

#include "engine/effects/effect_table.h"
#include "engine/regeneration/advance.h"
#include "engine/regeneration/restart.h"
#include "engine/regeneration/subject.h"
#include "engine/storage/entity.h"
#include "engine/units.h"

namespace tickwell {

inline Subject Open(const Entity& entity, EffectTable& effects) {
  // The id is not read unless it is needed, since that is a cache miss.
  ActiveEffects* active = effects.empty() ? nullptr : effects.Find(entity.row().id());
  return {entity.kind(), entity.row(), active, entity.updated_at()};
}

// Stamps the entity as updated to `time`, and schedules its next wake. One that was despawned is
// left inert, for the operation to remove.
inline void Close(const Entity& entity, const Subject& subject, Micros time) {
  const EntityTemplate& kind = subject.kind;
  if (subject.is_despawned) StopAllRuns(subject);
  if (kind.stamp_column) subject.row.set_time(*kind.stamp_column, time);
  if (!kind.wake_column) return;
  subject.row.set_time(*kind.wake_column, subject.is_despawned ? kNever : NextWake(subject));
  entity.chunk.wakes.Note(entity.index, subject.row[*kind.wake_column]);
}

}  // namespace tickwell
