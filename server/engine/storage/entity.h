#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "engine/base/row.h"
#include "engine/entity/advance.h"
#include "engine/entity/entity_view.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/restart.h"
#include "engine/rules/archetype.h"
#include "engine/storage/cohort.h"
#include "engine/storage/directory.h"
#include "engine/types.h"

namespace tickwell {

// A view of one stored entity. It lasts until an entity is added, removed or moved between tiers.
template <bool IsConst>
struct BasicEntity {
  template <typename T>
  using Ref = std::conditional_t<IsConst, const T&, T&>;

  Ref<Cohort> cohort;
  Ref<Chunk> chunk;
  std::size_t index;

  // NOLINTNEXTLINE(google-explicit-constructor): converts as `T*` does to `const T*`.
  operator BasicEntity<true>() const
    requires(!IsConst)
  {
    return {cohort, chunk, index};
  }

  const Archetype& archetype() const { return *cohort.archetype; }
  Place place() const { return cohort.directory->Find(row().id()); }
  bool walks() const { return archetype().movement && place().route() != nullptr; }
  bool is_prompt() const { return IsPrompt(archetype(), instances(), walks()); }
  auto row() const { return chunk.rows[index]; }
  std::span<const Instance> instances() const { return chunk.instances[index]; }

  EntityView view() const { return {archetype(), row(), updated_at()}; }

  // The later of its cohort's last update and the last that it had alone.
  Micros updated_at() const {
    const auto stamp = archetype().stamp_column;
    return stamp ? std::max(cohort.updated_at, row().time(*stamp)) : cohort.updated_at;
  }
};

using Entity = BasicEntity<false>;
using ConstEntity = BasicEntity<true>;

// Two ways to update or write a stored entity: in place, between Open and Close, or on a scratch
// copy, to see what would happen.

inline MutableEntity Open(const Entity& entity) {
  MutableEntity state{entity.archetype(), entity.row(), entity.chunk.instances.Find(entity.index),
                      entity.updated_at()};
  if (state.archetype.movement) {
    const Place place = entity.place();
    state.position = &place.position();
    state.route = place.route();
  }
  if (state.archetype.rolls) state.dice = &entity.place().stored_dice();
  return state;
}

// The part of Close that is for the instances, if the entity has any list.
inline void StoreInstances(const Entity& entity, MutableEntity& state) {
  InstanceColumn& column = entity.chunk.instances;
  const std::optional<std::size_t> capacity = std::exchange(state.capacity_before_growth, {});
  if (state.instance_list == &state.first_instances) {
    column.Put(entity.index, std::exchange(state.first_instances, {}));
    state.instance_list = column.Find(entity.index);
    return;
  }
  if (capacity) column.NoteGrowth(*capacity, state.instance_list->capacity());
  if (!state.instance_list->empty()) return;
  state.instance_list = nullptr;
  column.Take(entity.index);
}

// Stamps the entity as updated to `time`, and schedules its next wake. One that was despawned is
// left inert, for the operation to remove.
inline void Close(const Entity& entity, MutableEntity& state, Micros time) {
  const Archetype& archetype = state.archetype;
  if (state.instance_list != nullptr) StoreInstances(entity, state);
  if (state.is_despawned) StopAllRuns(state);
  if (archetype.stamp_column) state.row.set_time(*archetype.stamp_column, time);
  if (!archetype.wake_column) return;
  state.row.set_time(*archetype.wake_column, state.is_despawned ? kNever : NextWake(state));
  entity.chunk.wakes.Note(entity.index, state.row[*archetype.wake_column]);
  if (!archetype.cut_column) return;
  state.row.set_time(*archetype.cut_column, state.is_despawned ? kNever : NextPromptCut(state));
  entity.chunk.cuts.Note(entity.index, state.row[*archetype.cut_column]);
}

// Whether an update until `time` would change nothing but the entity's stamp, which it then sets.
// The entity must be one that can lag, and not be frozen.
inline bool TryToStamp(MutableEntity& state, Micros time) {
  const Archetype& archetype = state.archetype;
  if (archetype.has_chained_rules ||
      (archetype.wake_column && state.row.time(*archetype.wake_column) <= time))
    return false;
  state.row.set_time(*archetype.stamp_column, state.updated_at = time);
  return true;
}

// For a row whose cells have been filled in from elsewhere.
inline void NoteDeadlines(const Entity& entity) {
  const Archetype& archetype = entity.archetype();
  if (archetype.wake_column)
    entity.chunk.wakes.Note(entity.index, entity.row()[*archetype.wake_column]);
  if (archetype.cut_column)
    entity.chunk.cuts.Note(entity.index, entity.row()[*archetype.cut_column]);
}

// Fills in only what time and writes can change, since looking up a key or a pin is a cache miss.
inline MutableEntity CopyToScratch(const ConstEntity& entity, EntityRecord& scratch) {
  scratch.archetype = &entity.archetype();
  scratch.cells.resize(scratch.archetype->column_count);
  CopyRow(entity.row(), scratch.row(), scratch.cells.size());
  scratch.updated_at = entity.updated_at();
  if (const InstanceList* list = entity.chunk.instances.Find(entity.index)) {
    scratch.instances = *list;
  } else {
    scratch.instances.Clear();
  }
  const Place place = entity.place();
  scratch.position = place.position();
  scratch.route = place.route() != nullptr ? *place.route() : Route();
  scratch.dice = place.dice();
  return scratch.Edit();
}

}  // namespace tickwell
