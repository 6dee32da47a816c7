// Checks that several commands share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/commands.h"
#include "engine/config/compiled_config.h"
#include "engine/problems.h"
#include "engine/status.h"
#include "engine/storage/entity_store.h"
#include "engine/units.h"

namespace tickwell {

// Reads a column that holds one value for all rows, or one per row.
inline double ValueInRow(std::span<const double> column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

struct SlotColumn {
  Slot slot = 0;
  std::span<const double> values;
};

// Checks the columns' names, lengths and numbers. The result points into `columns`.
std::vector<SlotColumn> ResolveColumns(const CompiledConfig& config,
                                       const std::vector<AttributeColumn>& columns,
                                       std::size_t rows, const FieldPath& path, Problems& problems);

void CheckPositions(const PositionColumns& positions, std::size_t rows, const FieldPath& path,
                    Problems& problems);

// Overwrites the axes that have a column.
Position PositionInRow(const PositionColumns& positions, std::size_t row, Position position);

Status CheckEntitiesExist(const EntityStore& entities, std::span<const EntityId> ids);

}  // namespace tickwell
