#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

#include "engine/plans/request_checks.h"
#include "engine/queries.h"
#include "engine/query/tiles.h"
#include "engine/simd/kernels.h"
#include "engine/simd/tile.h"
#include "engine/status.h"
#include "engine/storage/cohort.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// A scan goes through about this many rows in the time that it takes to look up one entity by id.
inline constexpr std::size_t kRowsScannedForOneLookup = 32;

// A query with its names resolved.
struct Selection {
  std::vector<Slot> slots;
  bool projected = false;

  std::vector<EntityId> ids;  // Ascending, without repeats.
  std::bitset<kMaxEntityConfigs> archetypes;
  std::bitset<kTiers.size()> tiers;
  std::vector<Condition> tests;
  std::optional<Sphere> near;
  Semantics semantics;

  void LeaveOutThoseWithoutAttributes(const CompiledConfig& config);
  // Fills in `ids` with those that are near, if the world has their octrees and they are few.
  void NarrowToThoseNear(const WorldImpl& world);

  // Between them, these apply every filter but `ids`.
  bool Includes(const Cohort& cohort) const {
    return archetypes[cohort.archetype->index] && tiers[IndexOf(cohort.tier)];
  }

  // Of a TileReader or a GatheredTile.
  template <typename Tile>
  simd::RowSet Matches(Tile& tile) const {
    simd::RowSet rows = near ? RowsNear(tile) : simd::RowSet::FirstRows(tile.size());
    for (const Condition& test : tests) {
      if (rows.empty()) break;
      rows &= test.effect ? PassPresenceTest(test, tile, rows) : PassAttributeTest(test, tile);
    }
    return rows;
  }

 private:
  template <typename Tile>
  simd::RowSet PassAttributeTest(const Condition& test, Tile& tile) const {
    return simd::Compare(test, tile.Values(test.attribute), tile.rows(), tile.size(), semantics);
  }

  template <typename Tile>
  static simd::RowSet PassPresenceTest(const Condition& test, Tile& tile,
                                       const simd::RowSet& among) {
    simd::RowSet rows;
    among.ForEach([&](std::size_t row) {
      if (tile.HasEffect(row, *test.effect) == test.wants_effect) rows.Add(row);
    });
    return rows;
  }

  template <typename Tile>
  simd::RowSet RowsNear(const Tile& tile) const {
    simd::RowSet rows;
    ForEachPosition(tile, [&](std::size_t row, const Position& position) {
      if (near->Contains(position)) rows.Add(row);
    });
    return rows;
  }
};

Result<Selection> ResolveQuery(const WorldImpl& world, const QuerySpec& spec);

}  // namespace tickwell
