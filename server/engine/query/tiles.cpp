#include "engine/query/tiles.h"

#include <algorithm>

#include "engine/base/prefetch.h"
#include "engine/entity/restart.h"
#include "engine/query/selection.h"
#include "engine/simd/tile_update.h"
#include "engine/storage/cohort.h"
#include "engine/world/world_impl.h"

namespace tickwell {

TileReader::TileReader(const WorldImpl& world, const Cohort& cohort, const Chunk& chunk,
                       bool projected, std::optional<Sphere> near)
    : world_(world),
      cohort_(cohort),
      chunk_(chunk),
      now_(world.time),
      projects_(projected && cohort.updated_at < now_ && !IsFrozen(cohort)),
      near_(near),
      rows_(chunk.rows[0]),
      entity_reader_(world, projected) {}

bool TileReader::Next() {
  first_ += size_;
  if (first_ == chunk_.rows.size()) return false;
  rows_ = chunk_.rows[first_];
  size_ = std::min(simd::kTileRows, chunk_.rows.size() - first_);
  if (projects_) Project();
  times_ =
      projects_ ? simd::RowTimes{now_} : UpdateTimes(*cohort_.archetype, rows_, cohort_.updated_at);
  return true;
}

const double* TileReader::Values(Slot slot) {
  return TileValuesAt(*cohort_.archetype, slot, rows_, size_, times_, buffer_);
}

// Does to a copy of the tile what a frame would do to the chunk, if that is anything.
void TileReader::Project() {
  const Archetype& archetype = *cohort_.archetype;
  const Comparison is_due{Relation::kAtMost, static_cast<double>(now_)};
  simd::RowSet cut = archetype.acts_on_chained ? simd::RowSet::FirstRows(size_) : simd::RowSet();
  if (archetype.has_cuts && cut.empty())
    cut = simd::Compare(is_due, &rows_[*archetype.wake_column], size_);
  if (cut.empty() && !archetype.has_chained_rules) return;

  copy_.resize(archetype.column_count * simd::kTileRows);
  const Row copy(copy_.data(), simd::kTileRows);
  CopyRows(rows_, size_, copy, archetype.column_count);
  cut.ForEach([&](std::size_t row) {
    if (near_ && !near_->Contains(world_.PositionOf(id(row)))) return;
    const MutableEntity projected = entity_reader_.Copy({cohort_, chunk_, first_ + row});
    StopAllRuns(projected);
    projected.row.set_time(*archetype.stamp_column, now_);
    CopyRow(projected.row, copy + row, archetype.column_count);
  });
  ApplyRulesToTile(archetype, copy, size_, UpdateTimes(archetype, copy, cohort_.updated_at), now_);
  rows_ = copy;
}

GatheredTile::GatheredTile(const WorldImpl& world, const Selection& selection)
    : world_(world), selection_(selection), reader_(world, selection.projected) {}

bool GatheredTile::Next(std::span<const EntityId>& ids) {
  constexpr std::size_t kAhead = 16;
  ids_.clear();
  rows_.clear();
  for (; !ids.empty() && size() < simd::kTileRows; ids = ids.subspan(1)) {
    if (ids.size() > kAhead) world_.entities.PrefetchLocation(ids[kAhead]);
    const Place place = world_.entities.Find(ids[0]);
    if (!place.exists()) continue;
    const ConstEntity entity = world_.entities.At(place.location());
    if (!selection_.Includes(entity.cohort)) continue;
    if (selection_.near && reader_.MustCopy(entity) &&
        !selection_.near->Contains(world_.PositionOf(place)))
      continue;
    if (size() == 0) Begin(entity.archetype(), ids.size());
    if (&entity.archetype() != archetype_) break;
    Add(ids[0], entity);
  }
  for (const Column column : columns_) {
    std::ranges::transform(rows_, &cells_[column * stride_],
                           [column](const ConstRow& row) { return row[column]; });
  }
  return size() > 0;
}

const double* GatheredTile::Values(Slot slot) {
  return TileValuesAt(*archetype_, slot, rows(), size(), {.stamps = times_.data()}, buffer_);
}

void GatheredTile::Begin(const Archetype& archetype, std::size_t max_rows) {
  stride_ = (std::min(max_rows, simd::kTileRows) / kRowsPerCacheLine + 1) * kRowsPerCacheLine;
  cells_.resize(std::max(cells_.size(), archetype.column_count * stride_));
  if (archetype_ == &archetype) return;
  archetype_ = &archetype;
  std::vector<Slot> slots = selection_.slots;
  for (const Condition& test : selection_.tests) {
    if (!test.effect) slots.push_back(test.attribute);
    if (test.of) slots.push_back(*test.of);
  }
  columns_ = archetype.ColumnsToRead(slots);
}

void GatheredTile::Add(EntityId id, const ConstEntity& entity) {
  const EntityView state = reader_.Read(entity);
  times_[size()] = static_cast<double>(state.updated_at);
  ids_.push_back(id);
  rows_.push_back(state.row);
  for (const Column column : columns_) Prefetch(state.row[column]);
  // A scratch copy lasts only until the next is made.
  if (&state.row[kIdColumn] == &entity.row()[kIdColumn]) return;
  const Row own(cells_.data(), stride_, size() - 1);
  for (const Column column : columns_) own[column] = state.row[column];
  rows_.back() = own;
}

}  // namespace tickwell
