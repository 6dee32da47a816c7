#pragma once

#include <cstddef>

#include "engine/base/row.h"
#include "engine/storage/columns.h"
#include "engine/units.h"

namespace tickwell {

struct PlacedEntity {
  EntityId id{};
  Position position{};
};

// The spatial indexes keep these as the first columns of an entity's row.
inline Columns PlaceColumns() { return Columns(AxisColumn(kAxes)); }
inline PlacedEntity PlaceIn(ConstRow row) { return {row.id(), row.position()}; }

inline void AppendPlace(Columns& places, const PlacedEntity& entity, std::size_t more_to_come,
                        std::size_t max_rows) {
  const Row row = places.Append(more_to_come, max_rows);
  row.set_id(entity.id);
  row.set_position(entity.position);
}

}  // namespace tickwell
