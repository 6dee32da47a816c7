#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/storage/entity_store.h"
#include "engine/types.h"

namespace tickwell {

inline void PrefetchPosition(Place place) {
  Prefetch(place.position().front());
  Prefetch(place.position().back());
  if (!place.table->route_indexes.empty()) Prefetch(place.table->route_indexes[place.index]);
}

inline void PrefetchRoutes(std::span<const Place> places) {
  for (const Place place : places) {
    const std::size_t index =
        place.exists() ? place.table->RouteIndexOf(place.index) : PlaceTable::kNone;
    if (index == PlaceTable::kNone) continue;
    Prefetch(place.location());
    Prefetch(place.table->routes[index]);
    PrefetchPast(&place.table->routes[index], sizeof(Route) - 1);
    Prefetch(place.table->expiries[index]);
  }
  for (const Place place : places) {
    if (const Route* route = place.exists() ? place.route() : nullptr) route->PrefetchWaypoints();
  }
}

// Calls `work(i, place)` for each i below `count` whose `find(i)` exists. Long before, it starts to
// load what the present position takes, each step of which needs the one before.
template <typename Find, typename Work>
void ForEachPlace(std::size_t count, const Find& find, const Work& work) {
  constexpr std::size_t kBatch = 32;
  std::array<Place, kBatch> places;
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::span batch = std::span(places).first(std::min(kBatch, count - first));
    bool has_routes = false;
    for (std::size_t i = first; Place & place : batch) {
      place = find(i++);
      if (!place.exists()) continue;
      PrefetchPosition(place);
      has_routes = has_routes || !place.table->routes.empty();
    }
    if (has_routes) PrefetchRoutes(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (batch[i].exists()) work(first + i, batch[i]);
    }
  }
}

template <typename Work>
void ForEachPlace(const EntityStore& entities, std::span<const EntityId> ids, const Work& work) {
  ForEachPlace(ids.size(), [&](std::size_t i) { return entities.Find(ids[i]); }, work);
}

// For a loop over entities that lie far apart. Each of their cells is a cache miss, so it starts to
// load those of the entities that come next.
class Prefetcher {
 public:
  // What the loop reads of an entity.
  struct Cells {
    std::vector<Column> columns;
    bool with_place = false;
  };
  using CellsOf = std::function<Cells(const Archetype&)>;

  static Cells AllCells(const Archetype& archetype) {
    return {archetype.AllColumns(), /*with_place=*/true};
  }

  Prefetcher(const EntityStore& entities, std::span<const EntityId> ids, CellsOf cells_of)
      : entities_(entities), ids_(ids), cells_of_(std::move(cells_of)) {}

  // To be called before the work on `ids[i]`. An entity need not exist.
  void Before(std::size_t i) {
    if (i + 3 * kDistance < ids_.size())
      entities_.directory().PrefetchPlace(ids_[i + 3 * kDistance]);
    if (i + 2 * kDistance < ids_.size()) entities_.PrefetchLocation(ids_[i + 2 * kDistance]);
    const Place place = i + kDistance < ids_.size() ? entities_.Find(ids_[i + kDistance]) : Place();
    if (!place.exists()) return;
    const ConstEntity entity = entities_.At(place.location());
    const ConstRow row = entity.row();
    entity.chunk.instances.PrefetchGroup(entity.index);
    const Cells& cells = CellsFor(entity.archetype());
    if (cells.with_place) PrefetchPosition(place);
    for (const Column column : cells.columns) Prefetch(row[column]);
  }

 private:
  static constexpr std::size_t kDistance = 8;

  const Cells& CellsFor(const Archetype& archetype) {
    if (archetype.index >= cells_.size()) cells_.resize(archetype.index + 1);
    if (!cells_[archetype.index]) cells_[archetype.index] = cells_of_(archetype);
    return *cells_[archetype.index];
  }

  const EntityStore& entities_;
  std::span<const EntityId> ids_;
  CellsOf cells_of_;
  std::vector<std::optional<Cells>> cells_;  // By archetype.
};

}  // namespace tickwell
