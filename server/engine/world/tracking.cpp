#include "engine/world/tracking.h"

#include <algorithm>
#include <string>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/storage/leash.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/targets.h"

namespace tickwell {
namespace {

void MoveFollowers(WorldImpl& world, EntityId first, EntityId last) {
  const auto note_move = [&](const std::string& name) {
    if (world.touched) world.touched->AddViewer(name);
  };
  world.viewers.Follow(first, last, [&](EntityId id) { return world.PositionOf(id); }, note_move);
}

void Retrack(WorldImpl& world, Place place) {
  if (place.route() != nullptr) {
    place.table->NotePace(place.index);
  } else {
    place.table->RemoveRoute(place.index);
  }
  const Archetype& archetype = *world.entities.CohortAt(place).archetype;
  const EntityId id = place.id();
  world.NoteForAuras({&id, 1});
  // With LOD and no octree, the next frame classifies every entity.
  std::optional<Octree>& octree = world.octrees[archetype.layer];
  if (!octree) return;
  octree->Refile(place, world.entities, world.time);
  if (archetype.lod) world.lod.classifier().MakeDue(place, /*has_moved=*/true);
}

// Lists the walkers whose leash has expired.
void FindExpired(WorldImpl& world, PlaceTable& table, std::vector<Place>& expired) {
  DueBuffers& due = world.strays.front().due;
  table.expiry_index.TakeAndPrefetchDueLines(static_cast<double>(world.time), table.expiries, due);
  for (const std::size_t line : due.lines) Prefetch(table.walkers[line * kRowsPerCacheLine]);
  table.expiry_index.TakeDueRows(static_cast<double>(world.time), table.expiries, due);
  for (const std::size_t route : due.rows) {
    const Place place = expired.emplace_back(Place{&table, table.walkers[route]});
    Prefetch(place.tether());
    Prefetch(table.route_indexes[place.index]);
    table.recheck_index.PrefetchForNote(place.index);
  }
}

}  // namespace

void StartTracking(WorldImpl& world, Place place) {
  const Archetype& archetype = *world.entities.CohortAt(place).archetype;
  if (auto& octree = world.octrees[archetype.layer])
    octree->Insert(place, world.entities, world.time);
  if (archetype.lod) world.lod.classifier().MakeDue(place);
  const EntityId id = place.id();
  world.NoteForAuras({&id, 1});
}

void Retrack(WorldImpl& world, std::span<const EntityId> ids) {
  for (const EntityId id : ids) {
    if (const Place place = world.entities.Find(id); place.exists())
      world.strays.front().places.push_back(place);
  }
  RetrackStrays(world);
}

void RetrackStrays(WorldImpl& world) {
  for (Strays& strays : world.strays) {
    const auto find = [&](std::size_t i) {
      const Place place = strays.places[i];
      Prefetch(place.location());
      if (place.table->tethers.empty()) return place;
      Prefetch(place.tether());
      Prefetch(place.leaf());
      return place;
    };
    const auto prefetch = [&](Place place) {
      const auto& octree = world.octrees[world.entities.CohortAt(place).archetype->layer];
      if (octree) octree->PrefetchLeaf(place);
      place.table->recheck_index.PrefetchForNote(place.index);
    };
    ForEachPlace(strays.places.size(), find, prefetch,
                 [&](std::size_t /*i*/, Place place) { Retrack(world, place); });
    Recycle(strays.places);
  }
}

void ServeNotices(WorldImpl& world) {
  NoteTouched(world, world.notices.out_of_turn);
  NoteTouched(world, world.notices.to_retrack);
  Retrack(world, world.notices.to_retrack);
  world.notices.Clear();
}

void TrackWalkers(WorldImpl& world) {
  std::vector<Place>& strays = world.strays.front().places;
  for (PlaceTable* table : world.entities.directory().tables()) {
    if (!table->routes.empty()) FindExpired(world, *table, strays);
  }
  // One with LOD that still has room in its leaf only needs a recheck. Beats may come before that.
  std::erase_if(strays, [&](Place place) {
    const double end_of_room = EndOfRoom(place);
    if (end_of_room <= static_cast<double>(world.time) ||
        !world.entities.CohortAt(place).archetype->lod)
      return false;
    world.lod.classifier().MakeDue(place);
    if (world.config.aura_interval) SetExpiry(place, end_of_room, end_of_room);
    return true;
  });
  ServeNotices(world);
}

void CountDistanceWalked(WorldImpl& world, Micros length) {
  double fastest_pace = std::exchange(world.notices.top_pace, 0);
  for (PlaceTable* table : world.entities.directory().tables()) {
    if (!table->routes.empty()) fastest_pace = std::max(fastest_pace, table->FastestPace());
  }
  world.walked.Add(fastest_pace * static_cast<double>(length) / kSecond);
}

void RetrackAllWalkers(WorldImpl& world) {
  for (PlaceTable* table : world.entities.directory().tables()) {
    for (const std::size_t index : table->walkers)
      world.strays.front().places.push_back({table, index});
  }
  RetrackStrays(world);
}

void MoveFollowers(WorldImpl& world) { MoveFollowers(world, EntityId{}, world.entities.next_id()); }

void MoveFollowers(WorldImpl& world, std::span<const EntityId> moved) {
  if (moved.size() >= world.viewers.follower_count()) {
    MoveFollowers(world);
    return;
  }
  for (const EntityId id : moved) MoveFollowers(world, id, id);
}

}  // namespace tickwell
