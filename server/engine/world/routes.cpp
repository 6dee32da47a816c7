#include "engine/world/routes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/entity/advance.h"
#include "engine/entity/write.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"

namespace tickwell {

void RouteWriter::Write(EntityId id, std::size_t row) {
  const Place place = world_.entities.Find(id);
  const Entity entity = world_.entities.At(place.location());
  MutableEntity state = Open(entity);
  HashedChange hashed(world_.entities.hash(), id, entity, state);
  state.BeforeChangeOfPlace();
  place.position() = world_.PositionOf(place);
  if (!spec_.waypoints.empty()) {
    Route route = RouteFrom(place.position(), row);
    route.SetPace(route.PaceOn(state.archetype, state.row), state.updated_at);
    place.table->SetRoute(place.index, std::move(route));
    state.route = place.route();
    if (state.walker().waypoints().back().distance == 0) Arrive(state, world_.time, world_.events);
  } else if (state.walks()) {
    state.route->anchor = kNever;
  }
  Close(entity, state, state.updated_at);
  world_.entities.hash().Add(entity.cohort, hashed.Finish(entity), 1);
  written_.push_back(id);
}

void RouteWriter::Finish() { Retrack(world_, written_); }

Route RouteWriter::RouteFrom(const Position& origin, std::size_t row) {
  waypoints_.clear();
  Position point = origin;
  for (const PositionColumns& columns : spec_.waypoints) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (columns[axis].empty()) continue;
      const double given = ValueInRow(columns[axis], row);
      point[axis] = Bounds().Clamp(spec_.relative ? origin[axis] + given : given);
    }
    waypoints_.push_back(point);
  }
  return {origin, waypoints_, spec_.loop,
          spec_.speeds.empty() ? std::nullopt : std::optional(ValueInRow(spec_.speeds, row))};
}

void EndRoutes(WorldImpl& world, std::span<const EntityId> ids) {
  const auto can_walk = [](const Archetype& archetype) { return archetype.movement.has_value(); };
  if (std::ranges::none_of(world.config.archetypes, can_walk)) return;
  const RouteSpec none;
  RouteWriter writer(world, none);
  for (const EntityId id : ids) {
    const Place place = world.entities.Find(id);
    if (!place.exists() || place.route() == nullptr) continue;
    SaveForUndo(world, {&id, 1});
    writer.Write(id, 0);
  }
  writer.Finish();
}

}  // namespace tickwell
