// Keeps all that depends on where entities are in step with them: the octrees, the rechecks of LOD,
// the auras, and the viewers that follow them.
#pragma once

#include <span>

#include "engine/storage/place_table.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// For an entity that has just come, and has its position and its route.
void StartTracking(WorldImpl& world, Place place);

// For entities whose route has begun, ended or got another pace, or whose auras have changed. It
// frees a route that has ended.
void Retrack(WorldImpl& world, std::span<const EntityId> ids);
// For those in the world's `strays`, which it empties.
void RetrackStrays(WorldImpl& world);

// Passes on the world's `notices`, which it empties.
void ServeNotices(WorldImpl& world);
// The same once time has passed, and also for the walkers whose leash has expired.
void TrackWalkers(WorldImpl& world);
// Comes first at the end of a frame of this length.
void CountDistanceWalked(WorldImpl& world, Micros length);
// For a world whose time has gone back.
void RetrackAllWalkers(WorldImpl& world);

// Moves the viewers that follow an entity to where that is. `moved` may spare it a look at all.
void MoveFollowers(WorldImpl& world);
void MoveFollowers(WorldImpl& world, std::span<const EntityId> moved);

}  // namespace tickwell
