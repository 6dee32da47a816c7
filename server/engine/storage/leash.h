// Setting an entity's leash. Its octree gives it the room that it has in its leaf, and LOD may then
// allow it less. Threads may do either for entities of different tables.
//
// A walker's leash is its expiry, a time. Its `Tether::leash` holds how much longer than that its
// room lasts, so that LOD can renew the leash without a look at the octree.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "engine/entity/route.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/place_table.h"
#include "engine/types.h"

namespace tickwell {

// A float that is no greater. It is 0 for a negative number.
inline float FloatBelow(double number) {
  using Limits = std::numeric_limits<float>;
  if (number < 2 * Limits::min()) return 0;
  return static_cast<float>(std::min<double>(number, Limits::max()) * (1 - 0x1p-22));
}

// The next four are for walkers.

inline double& ExpiryOf(Place place) {
  return place.table->expiries[place.table->route_indexes[place.index]];
}

inline double EndOfRoom(Place place) { return ExpiryOf(place) + place.tether().leash; }

inline void SetExpiry(Place place, double expiry, double end_of_room) {
  ExpiryOf(place) = expiry = std::min(expiry, end_of_room);
  place.table->expiry_index.Note(place.table->route_indexes[place.index], expiry);
  place.tether().leash = FloatBelow(end_of_room - expiry);
}

inline double EndOfStay(const EntityStore& entities, Place place, const Box& room, Micros now) {
  if (IsFrozen(entities.CohortAt(place))) return static_cast<double>(kNever);
  return static_cast<double>(Walker(place.position(), *place.route()).StayInside(room, now));
}

// From 0.75 to 1. Walkers that set out together would otherwise stray together, frame after frame.
inline double Stagger(Place place) {
  return 1 - static_cast<double>(place.index * 37 % 256) / 1'024;
}

inline void SetRoom(const EntityStore& entities, Place place, const Box& room, Micros now) {
  if (place.route() == nullptr) {
    place.tether().leash = FloatBelow(room.RoomAt(place.position()));
  } else {
    SetExpiry(place, kInfinity, EndOfStay(entities, place, room, now));
  }
}

// The same, but the leash gets no longer.
inline void ShortenRoom(const EntityStore& entities, Place place, const Box& room, Micros now) {
  if (place.route() == nullptr) {
    place.tether().leash =
        std::min(place.tether().leash, FloatBelow(room.RoomAt(place.position())));
  } else {
    SetExpiry(place, ExpiryOf(place), EndOfStay(entities, place, room, now));
  }
}

// Lets the entity go no further than `distance` from where it is now. Returns how much of that it
// may use.
inline double LimitLeash(const EntityStore& entities, Place place, double distance, Micros now) {
  if (place.route() == nullptr)
    return place.tether().leash = std::min(place.tether().leash, FloatBelow(distance));
  const auto [until, used] =
      IsFrozen(entities.CohortAt(place))
          ? Walker::Stay()
          : Walker(place.position(), *place.route()).StayWithin(distance, now);
  SetExpiry(place, static_cast<double>(until), EndOfRoom(place));
  return used;
}

}  // namespace tickwell
