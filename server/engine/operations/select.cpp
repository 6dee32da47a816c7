#include "engine/select.h"

#include <cstddef>
#include <span>

#include "engine/query/gathered_tile.h"
#include "engine/query/scan.h"
#include "engine/query/selection.h"
#include "engine/simd/sort_ids.h"
#include "engine/storage/octree.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// The game's unit of length is not known. Only a crowd on one spot makes a tree this deep.
constexpr double kFinestCell = 0x1p-10;

const Octree& PlacesOf(WorldImpl& world, const Archetype& kind) {
  std::optional<Octree>& places = world.places[kind.index];
  if (places) return *places;
  places.emplace(kFinestCell);
  for (const Chunk& chunk : world.entities.CohortsOf(kind).front().chunks) {
    for (std::size_t row = 0; row < chunk.rows.size(); ++row)
      places->Insert(chunk.rows[row].id(), chunk.rows[row].position(), world.entities);
  }
  return *places;
}

std::vector<EntityId> CandidatesNear(WorldImpl& world, const Selection& selection) {
  const auto& [center, radius] = *selection.near;
  std::vector<EntityId> ids;
  for (const Archetype& kind : world.config.archetypes) {
    if (selection.archetypes[kind.index])
      PlacesOf(world, kind).FindCandidates({&center, 1}, {0, radius}, ids);
  }
  return ids;
}

template <typename Tile>
void AddIds(std::vector<EntityId>& ids, Tile& tile, const simd::RowSet& rows) {
  rows.ForEach([&](std::size_t row) { ids.push_back(tile.id(row)); });
}

std::vector<EntityId> MatchesAmong(const WorldImpl& world, const Selection& selection,
                                   std::span<const EntityId> candidates) {
  std::vector<EntityId> ids;
  for (GatheredTile tile(world, selection, /*with_positions=*/false); tile.Next(candidates);)
    AddIds(ids, tile, selection.Matches(tile));
  simd::SortIds(ids);
  return ids;
}

std::vector<EntityId> AllMatches(const WorldImpl& world, const Selection& selection) {
  std::vector<EntityId> ids;
  for (const auto& of_chunk : Scan(world, selection, ids, AddIds<TileReader>))
    ids.insert(ids.end(), of_chunk.begin(), of_chunk.end());
  simd::SortIds(ids);
  return ids;
}

}  // namespace

Result<std::vector<EntityId>> Select(World& world, const QuerySpec& spec) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Selection selection, ResolveQuery(impl, spec));
  selection.slots.clear();
  if (!selection.ids.empty()) return MatchesAmong(impl, selection, selection.ids);
  if (selection.near) return MatchesAmong(impl, selection, CandidatesNear(impl, selection));
  return AllMatches(impl, selection);
}

}  // namespace tickwell
