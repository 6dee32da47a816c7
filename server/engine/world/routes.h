// Giving routes to stored entities, and ending them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/commands.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Gives entities their rows of a spec that has been checked.
class RouteWriter {
 public:
  RouteWriter(WorldImpl& world, const RouteSpec& spec) : world_(world), spec_(spec) {}

  // Replaces the entity's route, as of its last update. It adds to the world's events if the route
  // has no length.
  void Write(EntityId id, std::size_t row);
  // Comes last.
  void Finish();

 private:
  Route RouteFrom(const Position& origin, std::size_t row);

  WorldImpl& world_;
  const RouteSpec& spec_;
  std::vector<Position> waypoints_;
  std::vector<EntityId> written_;
};

// Stops those of the entities that walk where they are, without an update or an event.
void EndRoutes(WorldImpl& world, std::span<const EntityId> ids);

}  // namespace tickwell
