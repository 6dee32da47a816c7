// The column-wise twins of EntityState and of the chained rules in Advance, for up to a tile of
// rows at a time.
#pragma once

#include <cstddef>

#include "engine/entity_template.h"
#include "engine/simd/kernels.h"
#include "engine/simd/tile.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// When each of the rows was last updated, given when their cohort was.
simd::RowTimes UpdateTimes(const EntityTemplate& kind, ConstRow rows, Micros cohort_updated_at);

// An attribute's values at `times`: the column itself, or else `buffer`, filled in.
const double* TileValuesAt(const EntityTemplate& kind, Slot slot, ConstRow rows, std::size_t count,
                           simd::RowTimes times, simd::TileValues& buffer);

// Applies the chained rules from each row's last update until `to`.
void ApplyRulesToTile(const EntityTemplate& kind, Row rows, std::size_t count, simd::RowTimes from,
                      Micros to);

}  // namespace tickwell
