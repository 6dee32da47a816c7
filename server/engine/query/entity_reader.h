#pragma once

#include <array>

#include "engine/entity_template.h"
#include "engine/lod/schedule.h"
#include "engine/regeneration/entity_state.h"
#include "engine/regeneration/update.h"
#include "engine/storage/entity.h"
#include "engine/units.h"

namespace tickwell {

// Reads entities as of their last update or, if `projected`, as an update to the present would
// leave them. It changes nothing: rules that write to cells are applied to a copy of the row.
class EntityReader {
 public:
  EntityReader(Micros now, bool projected) : now_(now), projected_(projected) {}

  // The state lasts until the next call.
  EntityState Read(const ConstEntity& entity) {
    const EntityTemplate& kind = entity.kind();
    const Micros updated_at = entity.updated_at();
    if (!projected_ || updated_at == now_ || IsFrozen(entity.cohort)) {
      return {kind, entity.row(), updated_at};
    }
    if (!kind.has_chained_rules) return {kind, entity.row(), now_};
    const Row copy(cells_.data(), 1);
    CopyRow(entity.row(), copy, kind.column_count);
    ApplyRules(kind, copy, updated_at, now_);
    return {kind, copy, now_};
  }

 private:
  Micros now_;
  bool projected_;
  std::array<double, kMaxColumns> cells_{};
};

}  // namespace tickwell
