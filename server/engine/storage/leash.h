// Setting an entity's leash; see Tether. Threads may do so for entities of different tables.
#pragma once

#include <algorithm>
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

// Lets the entity go up to `distance` from where it is now. Returns how much of that it may use,
// which is less for a route that stays near.
inline double SetLeash(const EntityStore& entities, Place place, double distance, Micros now) {
  place.tether().leash = FloatBelow(distance);
  const Route* route = place.route();
  if (route == nullptr) return distance;
  const Walker walker(place.position(), *route);
  const double range = IsFrozen(entities.CohortAt(place)) ? 0 : walker.RangeAt(now);
  const auto expiry =
      static_cast<double>(range <= distance ? kNever : walker.StaysWithinUntil(distance, now));
  const std::size_t index = place.table->RouteIndexOf(place.index);
  place.table->expiry_index.Note(index, place.table->expiries[index] = expiry);
  return std::min(range, distance);
}

// The same, unless its leash is shorter already.
inline void ShortenLeash(const EntityStore& entities, Place place, double distance, Micros now) {
  const float leash = place.tether().leash;
  double* expiry = place.route() != nullptr
                       ? &place.table->expiries[place.table->RouteIndexOf(place.index)]
                       : nullptr;
  const double old_expiry = expiry != nullptr ? *expiry : 0;
  SetLeash(entities, place, distance, now);
  place.tether().leash = std::min(place.tether().leash, leash);
  if (expiry != nullptr) *expiry = std::min(*expiry, old_expiry);
}

}  // namespace tickwell
