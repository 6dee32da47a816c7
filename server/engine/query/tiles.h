// The two ways to read entities for the kernels: along a chunk, or gathered by id.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/row.h"
#include "engine/queries.h"
#include "engine/query/entity_reader.h"
#include "engine/simd/kernels.h"
#include "engine/simd/tile.h"
#include "engine/storage/cohort.h"
#include "engine/storage/prefetcher.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// EntityReader for a whole chunk, a tile of rows at a time:
//
//   for (TileReader tile(world, cohort, chunk, projected); tile.Next();) ...
class TileReader {
 public:
  // With `near`, only the values of the rows in that sphere are right.
  TileReader(const WorldImpl& world, const Cohort& cohort, const Chunk& chunk, bool projected,
             std::optional<Sphere> near = std::nullopt);

  // Moves to the first tile, or the next. False past the last.
  bool Next();

  std::size_t size() const { return size_; }
  ConstRow rows() const { return rows_; }
  EntityId id(std::size_t row) const { return (rows_ + row).id(); }
  const WorldImpl& world() const { return world_; }

  // One value for each row. They last until the next call.
  const double* Values(Slot slot);
  bool HasEffect(std::size_t row, EffectIndex effect) {
    return entity_reader_.HasEffect({cohort_, chunk_, first_ + row}, effect);
  }

 private:
  void Project();

  const WorldImpl& world_;
  const Cohort& cohort_;
  const Chunk& chunk_;
  Micros now_;
  bool projects_;
  std::optional<Sphere> near_;

  std::size_t first_ = 0;
  std::size_t size_ = 0;
  ConstRow rows_;
  simd::RowTimes times_;
  EntityReader entity_reader_;
  std::vector<double> copy_;
  simd::TileValues buffer_{};
};

struct Selection;

// TileReader for a list of ids. It copies what is wanted of some entities side by side, a column at
// a time. The cache misses of such a loop overlap, and the kernels can then do the rest.
class GatheredTile {
 public:
  // It leaves out ids that do not exist, or whose cohort the selection does not include.
  GatheredTile(const WorldImpl& world, const Selection& selection);

  // Moves to the next entities of one archetype, and takes their ids off the front. False if none
  // is left.
  bool Next(std::span<const EntityId>& ids);

  std::size_t size() const { return rows_.size(); }
  ConstRow rows() const { return {cells_.data(), stride_}; }
  EntityId id(std::size_t row) const { return ids_[row]; }
  const WorldImpl& world() const { return world_; }

  // One value for each row, of an attribute that the selection reads or tests. They last until the
  // next call.
  const double* Values(Slot slot);
  bool HasEffect(std::size_t row, EffectIndex effect) {
    return reader_.HasEffect(world_.entities[ids_[row]], effect);
  }

 private:
  void Begin(const Archetype& archetype, std::size_t max_rows);
  void Add(EntityId id, const ConstEntity& entity);

  const WorldImpl& world_;
  const Selection& selection_;
  EntityReader reader_;

  const Archetype* archetype_ = nullptr;
  std::vector<Column> columns_;
  std::vector<EntityId> ids_;
  std::vector<ConstRow> rows_;  // Where each is to be copied from.
  std::vector<double> cells_;
  std::size_t stride_ = 0;
  simd::TileValues times_{};
  simd::TileValues buffer_{};
};

// Calls `visit(row, position)` for each row of either kind of tile.
template <typename Tile, typename Visit>
void ForEachPosition(const Tile& tile, const Visit& visit) {
  const WorldImpl& world = tile.world();
  ForEachPlace(
      tile.size(), [&](std::size_t row) { return world.entities.Find(tile.id(row)); },
      [&](std::size_t row, Place place) { visit(row, world.PositionOf(place)); });
}

}  // namespace tickwell
