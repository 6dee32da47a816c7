// What a command's write does to one stored entity. It touches only the entity's own chunk, so
// threads may work on different chunks side by side.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/entity/write.h"
#include "engine/event.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Whether a write first brings the entity up to date, so that owed time can't heal a later hit.
inline bool CatchesUp(const ConstEntity& entity, const Writes& writes) {
  const auto& lod = entity.archetype().lod;
  return lod && !IsFrozen(entity.cohort) &&
         (lod->catch_up_on_write || writes.ChangesEffects() ||
          entity.archetype().has_threshold_actions || entity.is_prompt());
}

// Writes to stored entities. CatchUp and Apply return what the caller must add to the hash.
class EntityWrite {
 public:
  EntityWrite(WorldImpl& world, const Writes& writes, std::vector<Event>& events, Notices& notices)
      : hash_(world.entities.hash()),
        checkpoints_(*world.checkpoints),
        now_(world.time),
        writes_(writes),
        events_(events),
        notices_(notices) {}

  bool MustCatchUp(const Entity& entity) const {
    return CatchesUp(entity, writes_) && entity.updated_at() != now_;
  }

  HashSums CatchUp(EntityId id, const Entity& entity) const {
    MutableEntity state = Open(entity);
    HashedChange hashed(hash_, id, entity, state);
    if (!TryToStamp(state, now_)) {
      checkpoints_.Advance(state, now_, events_);
      Close(entity, state, now_);
      notices_.NoteIfItMustBeRetracked(state);
    }
    return hashed.Finish(entity);
  }

  HashSums Apply(EntityId id, const Entity& entity, std::size_t row) const {
    MutableEntity state = Open(entity);
    HashedChange hashed(hash_, id, entity, state);
    if (Write(state, writes_, row, now_, events_)) Close(entity, state, state.updated_at);
    notices_.NoteIfItMustBeRetracked(state);
    return hashed.Finish(entity);
  }

  Prefetcher::Cells CellsRead(const Archetype& archetype) const {
    // A catch-up or a change of effects reads more than the attributes that are written.
    if (archetype.lod || writes_.ChangesEffects())
      return {archetype.AllColumns(), /*with_place=*/archetype.movement.has_value()};
    std::vector<Slot> slots;
    slots.reserve(writes_.written.to_clamp.size());
    for (const SlotBounds& written : writes_.written.to_clamp) slots.push_back(written.slot);
    return {archetype.ColumnsToRead(slots), /*with_place=*/archetype.movement.has_value()};
  }

 private:
  const KeptHash& hash_;
  const Checkpoints& checkpoints_;
  Micros now_;
  const Writes& writes_;
  std::vector<Event>& events_;
  Notices& notices_;
};

}  // namespace tickwell
