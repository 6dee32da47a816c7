#include "engine/query/tile_reader.h"

#include <algorithm>

#include "engine/lod/schedule.h"
#include "engine/regeneration/tile_update.h"

namespace tickwell {

TileReader::TileReader(const Cohort& cohort, const Chunk& chunk, Micros now, bool projected)
    : cohort_(cohort),
      chunk_(chunk),
      now_(now),
      projects_(projected && cohort.updated_at < now && !IsFrozen(cohort)),
      rows_(chunk.rows[0]) {}

bool TileReader::Next() {
  if (end_ == chunk_.rows.size()) return false;
  rows_ = chunk_.rows[end_];
  size_ = std::min(simd::kTileRows, chunk_.rows.size() - end_);
  end_ += size_;
  if (projects_ && cohort_.kind->has_chained_rules) ProjectIntoCopy();
  times_ = projects_ ? simd::RowTimes{now_} : UpdateTimes(*cohort_.kind, rows_, cohort_.updated_at);
  return true;
}

const double* TileReader::Values(Slot slot) {
  return TileValuesAt(*cohort_.kind, slot, rows_, size_, times_, buffer_);
}

void TileReader::ProjectIntoCopy() {
  const EntityTemplate& kind = *cohort_.kind;
  copy_.resize(kind.column_count * simd::kTileRows);
  const Row copy(copy_.data(), simd::kTileRows);
  for (Column column = 0; column < kind.column_count; ++column) {
    std::copy_n(&rows_[column], size_, &copy[column]);
  }
  ApplyRulesToTile(kind, copy, size_, UpdateTimes(kind, copy, cohort_.updated_at), now_);
  rows_ = copy;
}

}  // namespace tickwell
