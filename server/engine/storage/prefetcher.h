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

// It reads what PrefetchPosition loads.
inline void PrefetchRoute(Place place) {
  const std::size_t index =
      place.exists() ? place.table->RouteIndexOf(place.index) : PlaceTable::kNone;
  if (index == PlaceTable::kNone) return;
  Prefetch(place.location());
  Prefetch(place.table->routes[index]);
  Prefetch(place.table->expiries[index]);
}

// Calls `work(i, place)` for each i below `count` whose `find(i)` exists. Long before, it starts to
// load what the present position takes, in steps of which each needs the one before.
// `prefetch(place)` comes with the second.
template <typename Find, typename Prefetching, typename Work>
void ForEachPlace(std::size_t count, const Find& find, const Prefetching& prefetch,
                  const Work& work) {
  constexpr std::size_t kTurns = 20;  // From one step to the next.
  std::array<Place, 64> ring;
  for (std::size_t turn = 0; turn < count + 3 * kTurns && count > 0; ++turn) {
    // Before the start, the difference wraps around.
    const auto at_step = [&](std::size_t step) {
      return turn - step * kTurns < count ? ring[(turn - step * kTurns) % ring.size()] : Place();
    };
    if (turn < count) ring[turn % ring.size()] = find(turn);
    if (const Place place = at_step(0); place.exists()) PrefetchPosition(place);
    if (const Place place = at_step(1); place.exists()) {
      prefetch(place);
      PrefetchRoute(place);
    }
    if (const Place place = at_step(2); place.exists() && place.route() != nullptr)
      place.route()->PrefetchWaypoints();
    if (const Place place = at_step(3); place.exists()) work(turn - 3 * kTurns, place);
  }
}

template <typename Find, typename Work>
void ForEachPlace(std::size_t count, const Find& find, const Work& work) {
  ForEachPlace(count, find, [](Place /*place*/) {}, work);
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
    if (i + kDistance / 2 < ids_.size() && has_seen_routes_)
      PrefetchRoute(entities_.Find(ids_[i + kDistance / 2]));
    const Place place = i + kDistance < ids_.size() ? entities_.Find(ids_[i + kDistance]) : Place();
    if (!place.exists()) return;
    const ConstEntity entity = entities_.At(place.location());
    const ConstRow row = entity.row();
    entity.chunk.instances.PrefetchGroup(entity.index);
    const Cells& cells = CellsFor(entity.archetype());
    if (cells.with_place) PrefetchPosition(place);
    has_seen_routes_ = cells.with_place && !place.table->routes.empty();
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
  bool has_seen_routes_ = false;
  std::vector<std::optional<Cells>> cells_;  // By archetype.
};

}  // namespace tickwell
