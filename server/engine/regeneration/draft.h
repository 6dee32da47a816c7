#pragma once

#include <vector>

#include "engine/effects/effect.h"
#include "engine/regeneration/subject.h"
#include "engine/storage/entity_store.h"
#include "engine/units.h"

namespace tickwell {

// Room for a copy of an entity, on which to try what must not be stored.
class Draft {
 public:
  // The subject lasts until the next call.
  Subject CopyOf(const EntityStore& entities, const ConstEntity& entity) {
    const EntityTemplate& kind = entity.kind();
    cells_.resize(kind.column_count);
    const Row row(cells_.data(), 1);
    CopyRow(entity.row(), row, kind.column_count);
    effects_.clear();
    if (const ActiveEffects* effects = entities.effects().Find(row.id())) effects_ = *effects;
    return {kind, row, &effects_, entity.updated_at()};
  }

 private:
  std::vector<double> cells_;
  ActiveEffects effects_;
};

}  // namespace tickwell
