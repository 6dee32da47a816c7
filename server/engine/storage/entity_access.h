// Two ways to update or write a stored entity: in place, between Open and Close, or on a scratch
// copy, to see what would happen.
#pragma once

#include "engine/entity/advance.h"
#include "engine/entity/entity_record.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/restart.h"
#include "engine/storage/effect_table.h"
#include "engine/storage/entity.h"
#include "engine/units.h"

namespace tickwell {

inline MutableEntity Open(const Entity& entity, EffectTable& effects) {
  // The id is not read unless it is needed, since that is a cache miss.
  ActiveEffects* active = effects.empty() ? nullptr : effects.Find(entity.row().id());
  return {entity.kind(), entity.row(), active, entity.updated_at()};
}

// Stamps the entity as updated to `time`, and schedules its next wake. One that was despawned is
// left inert, for the operation to remove.
inline void Close(const Entity& entity, const MutableEntity& state, Micros time) {
  const Archetype& kind = state.kind;
  if (state.is_despawned) StopAllRuns(state);
  if (kind.stamp_column) state.row.set_time(*kind.stamp_column, time);
  if (!kind.wake_column) return;
  state.row.set_time(*kind.wake_column, state.is_despawned ? kNever : NextWake(state));
  entity.chunk.wakes.Note(entity.index, state.row[*kind.wake_column]);
}

// Fills in only what time and writes can change, since looking up a key or a pin is a cache miss.
inline MutableEntity CopyToScratch(const ConstEntity& entity, const EffectTable& effects,
                                   EntityRecord& scratch) {
  scratch.kind = &entity.kind();
  scratch.cells.resize(scratch.kind->column_count);
  CopyRow(entity.row(), scratch.row(), scratch.cells.size());
  scratch.updated_at = entity.updated_at();
  scratch.effects.clear();
  if (const ActiveEffects* active = effects.Find(scratch.row().id())) scratch.effects = *active;
  return scratch.Edit();
}

}  // namespace tickwell
