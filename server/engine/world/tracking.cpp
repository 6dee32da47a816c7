#include "engine/world/tracking.h"

#include <algorithm>
#include <string>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/targets.h"

namespace tickwell {
namespace {

void MoveFollower(WorldImpl& world, EntityId id, const std::string& name) {
  if (world.viewers.Follow(name, world.PositionOf(id)) && world.touched)
    world.touched->AddViewer(name);
}

}  // namespace

void StartTracking(WorldImpl& world, Place place) {
  const Archetype& archetype = *world.entities.CohortAt(place).archetype;
  if (auto& octree = world.octrees[archetype.layer])
    octree->Insert(place, world.entities, world.time);
  if (archetype.lod) world.lod.classifier().MakeDue(place);
}

void Retrack(WorldImpl& world, Place place) {
  if (place.route() != nullptr) {
    place.table->NotePace(place.index);
  } else {
    place.table->RemoveRoute(place.index);
  }
  const Archetype& archetype = *world.entities.CohortAt(place).archetype;
  // With LOD and no octree, the next frame classifies every entity.
  std::optional<Octree>& octree = world.octrees[archetype.layer];
  if (!octree) return;
  octree->Refile(place, world.entities, world.time);
  if (archetype.lod) world.lod.classifier().MakeDue(place, /*has_moved=*/true);
}

void RetrackStrays(WorldImpl& world) {
  for (Strays& strays : world.strays) {
    const auto find = [&](std::size_t i) {
      const Place place = strays.places[i];
      Prefetch(place.location());
      if (!place.table->tethers.empty()) Prefetch(place.tether());
      if (!place.table->rechecks.empty()) Prefetch(place.table->rechecks[place.index]);
      return place;
    };
    ForEachPlace(strays.places.size(), find,
                 [&](std::size_t /*i*/, Place place) { Retrack(world, place); });
    Recycle(strays.places);
  }
}

void TrackWalkers(WorldImpl& world, Micros length) {
  world.strays.resize(std::max<std::size_t>(world.strays.size(), 1));
  auto& [places, due] = world.strays.front();
  double fastest_pace = 0;
  for (PlaceTable* table : world.entities.directory().tables()) {
    if (table->routes.empty()) continue;
    // Those that are rerouted still count with their old pace, and are reported below.
    fastest_pace = std::max(fastest_pace, table->FastestPace());
    table->expiry_index.TakeDue(static_cast<double>(world.time), table->expiries, due);
    for (const std::size_t route : due.rows) {
      table->expiries[route] = kInfinity;
      places.push_back({table, table->walkers[route]});
    }
  }
  world.walked += fastest_pace * static_cast<double>(length) / kSecond;

  NoteTouched(world, world.rerouted);
  for (const EntityId id : world.rerouted) {
    if (const Place place = world.entities.Find(id); place.exists()) places.push_back(place);
  }
  Recycle(world.rerouted);
  RetrackStrays(world);
  MoveFollowers(world);
}

void MoveFollowers(WorldImpl& world) {
  for (const auto& [id, name] : world.viewers.followers()) MoveFollower(world, id, name);
}

void MoveFollowers(WorldImpl& world, std::span<const EntityId> moved) {
  if (moved.size() >= world.viewers.followers().size()) {
    MoveFollowers(world);
    return;
  }
  for (const EntityId id : moved) {
    for (const std::string& name : world.viewers.FollowersOf(id)) MoveFollower(world, id, name);
  }
}

}  // namespace tickwell
