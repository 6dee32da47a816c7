#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "engine/base/random.h"
#include "engine/base/row.h"
#include "engine/commands.h"
#include "engine/entity/instance.h"
#include "engine/plans/request_checks.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/compiled_config.h"
#include "engine/storage/entity_store.h"
#include "engine/types.h"

namespace tickwell {

// What a spawn must know of the entities before it.
struct Occupancy {
  EntityId next_id{1};
  std::size_t entities = 0;
  std::size_t bytes = 0;

  void Count(const Archetype& archetype, std::size_t count);
  void CountRoutes(std::size_t count, std::size_t waypoints);
};

// Of one entity's entries in its place table, but for those of LOD and routes.
inline std::size_t BytesOfPlace(const Archetype& archetype) {
  return sizeof(Location) + sizeof(Position) + (archetype.rolls ? sizeof(Dice) : 0) +
         (archetype.has_auras ? sizeof(double) : 0);
}

Occupancy OccupancyOf(const EntityStore& entities);
// Reports an occupancy that its last `count` entities have taken past the limits of a world.
void CheckRoom(const Occupancy& occupancy, std::uint32_t count, const FieldPath& path,
               Problems& problems);

// A spawn command with its names resolved. It points into the command and the config.
struct SpawnPlan {
  const Archetype* archetype = nullptr;
  std::vector<SlotColumn> columns;
  std::vector<std::pair<Slot, Range>> ranges;
};

// Checks a command against a world that holds `occupancy`, and adds its entities to that. The plan
// is usable only if no error was reported.
SpawnPlan PlanSpawn(const CompiledConfig& config, const SpawnCommand& command, Occupancy& occupancy,
                    const FieldPath& path, Problems& problems);

// Works out the positions and values of one batch of new entities.
class RowMaker {
 public:
  RowMaker(const AttributeCatalog& attributes, const SpawnCommand& command, const SpawnPlan& plan,
           EntityId first_id);

  // Fills in the attributes of rows that have their ids.
  void Fill(Row rows, std::size_t count) const;
  Position PositionOf(EntityId id) const;

 private:
  template <typename ValueOf>
  void FillColumn(Row rows, std::size_t count, Slot slot, const ValueOf& value_of) const;

  const AttributeCatalog& attributes_;
  const SpawnCommand& command_;
  const SpawnPlan& plan_;
  EntityId first_id_;
  InstanceList starting_instances_;
  std::vector<std::pair<std::size_t, RandomColumn>> scattered_axes_;
  std::vector<std::pair<Slot, RandomColumn>> scattered_slots_;
};

}  // namespace tickwell
