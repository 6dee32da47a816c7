#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/floating_point.h"
#include "engine/base/parallel.h"
#include "engine/commands.h"
#include "engine/entity/flips.h"
#include "engine/entity/stacking.h"
#include "engine/plans/spawn_plan.h"
#include "engine/simd/tile.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/records.h"
#include "engine/world/routes.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToFillARow = 50;

Status CheckKeysAreFree(const Keys& in_use, const std::vector<std::string>& keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto holder = in_use.Find(keys[i]);
    if (!holder) continue;
    return Refusal(StatusCode::kAlreadyExists,
                   "keys[{}]: entity {} has the key {}; despawn it, or choose another", i,
                   ToNumber(*holder), Quoted(keys[i]));
  }
  return {};
}

// Rows of one chunk that a spawn has added.
struct NewRows {
  Cohort* cohort = nullptr;
  Chunk* chunk = nullptr;
  std::size_t first = 0;
};

// They have their ids, and nothing else yet.
std::vector<NewRows> AddRows(EntityStore& entities, const Archetype& archetype, std::size_t count) {
  const std::span<Cohort> cohorts = entities.CohortsOf(archetype);
  std::vector<std::size_t> sizes_before;
  for (const Cohort& cohort : cohorts) sizes_before.push_back(cohort.size);
  const Tier tier = archetype.lod ? Tier::kOff : Tier::kHigh;
  for (std::size_t i = 0; i < count; ++i)
    entities.Add(entities.next_id() + i, archetype, tier, count - i - 1, count - i - 1);
  entities.set_next_id(entities.next_id() + count);

  std::vector<NewRows> added;
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    Cohort& cohort = cohorts[i];
    const std::size_t capacity = cohort.chunk_capacity;
    for (std::size_t row = sizes_before[i]; row < cohort.size; row += capacity - row % capacity)
      added.push_back({&cohort, &cohort.chunks[row / capacity], row % capacity});
  }
  return added;
}

// A tile at a time, which stays in the cache from one column to the next.
void FillRows(const NewRows& added, const RowMaker& maker, Micros now) {
  const Archetype& archetype = *added.cohort->archetype;
  const InstanceList starting = StartingInstances(archetype, now);
  Columns& rows = added.chunk->rows;
  for (std::size_t first = added.first; first < rows.size(); first += simd::kTileRows) {
    const std::size_t count = std::min(simd::kTileRows, rows.size() - first);
    maker.Fill(rows[first], count);
    for (const Rule& rule : archetype.rules) {
      if (rule.anchor_column)
        std::fill_n(&rows[first][*rule.anchor_column], count, static_cast<double>(now));
    }
    for (std::size_t row = first; row < first + count; ++row) {
      if (!starting.empty()) added.chunk->instances.Put(row, starting);
      MutableEntity entity{archetype, rows[row], added.chunk->instances.Find(row), now};
      if (!starting.empty()) CheckConditions(entity);
      if (archetype.modifiable_rules.any()) BeginRuns(entity, archetype.modifiable_rules);
      Close({*added.cohort, *added.chunk, row}, entity, now);
    }
  }
}

void PlaceEntities(WorldImpl& world, const RowMaker& maker, EntityId first_id, std::size_t count) {
  constexpr std::size_t kNanosToPlace = 8;
  RunRanges(world.workers, count, count * kNanosToPlace,
            [&](std::size_t /*range*/, std::size_t first, std::size_t end) {
              for (EntityId id = first_id + first; id < first_id + end; id = id + 1)
                world.entities.Find(id).position() = maker.PositionOf(id);
            });
}

void AddToIndexes(WorldImpl& world, const Archetype& archetype, EntityId first_id,
                  std::size_t count) {
  KeptHash& hash = world.entities.hash();
  if (!archetype.lod && !archetype.has_auras && !world.octrees[archetype.layer] && !hash.is_kept())
    return;
  for (EntityId id = first_id; id < first_id + count; id = id + 1) {
    DepositInHash(hash, world.entities[id]);
    StartTracking(world, world.entities.Find(id));
  }
}

void SetOut(WorldImpl& world, const SpawnCommand& command, EntityId first_id) {
  const std::size_t first_event = world.events.size();
  RouteWriter writer(world, command.walk);
  for (std::size_t row = 0; row < command.count; ++row) writer.Write(first_id + row, row);
  writer.Finish();
  FinishEvents(world, first_event);
}

// A batch is one event, unless its entities have keys to tell.
void GiveKeysAndReport(WorldImpl& world, const SpawnCommand& command, Event spawned) {
  world.ClearEvents();
  if (command.keys.empty() && command.count > 0) {
    spawned.count = command.count;
    world.events.push_back(spawned);
  }
  for (const std::string& key : command.keys) {
    world.entities.keys().Add(spawned.id, Name(key));
    world.events.push_back(spawned);
    spawned.id = spawned.id + 1;
  }
  FinishEvents(world, 0);
}

}  // namespace

Result<EntityId> Spawn(World& world, const SpawnCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Problems problems;
  Occupancy occupancy = OccupancyOf(impl.entities);
  if (!command.walk.waypoints.empty())
    occupancy.bytes += impl.entities.directory().Count().route_bytes;
  const SpawnPlan plan = PlanSpawn(impl.config, command, occupancy, {}, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_RETURN_IF_ERROR(CheckKeysAreFree(impl.entities.keys(), command.keys));

  const EntityId first_id = impl.entities.next_id();
  const RowMaker maker(impl.config.attributes, command, plan, first_id);
  const std::vector<NewRows> added = AddRows(impl.entities, *plan.archetype, command.count);
  RunTasks(impl.workers, added.size(), command.count * kNanosToFillARow,
           [&](std::size_t i) { FillRows(added[i], maker, impl.time); });
  PlaceEntities(impl, maker, first_id, command.count);
  AddToIndexes(impl, *plan.archetype, first_id, command.count);
  GiveKeysAndReport(impl, command,
                    {.type = EventType::kSpawned,
                     .id = first_id,
                     .entity_config = plan.archetype->name,
                     .time = impl.time});
  if (!command.walk.waypoints.empty()) SetOut(impl, command, first_id);
  return first_id;
}

Result<Skipped> Despawn(World& world, const DespawnCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  impl.ClearEvents();
  for (const EntityId id : targets.ids) {
    if (impl.entities.Contains(id)) DespawnNow(impl, id);
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
