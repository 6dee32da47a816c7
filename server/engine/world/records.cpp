#include "engine/world/records.h"

#include <string>

#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {

void LoadRecord(const WorldImpl& world, EntityId id, EntityRecord& record) {
  const ConstEntity entity = world.entities[id];
  CopyToScratch(entity, record);
  auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] = record;
  tier = entity.cohort.tier;
  pin = world.lod.PinOf(*archetype, id);
  key = world.entities.keys().Of(id);
}

EntityRecord RecordOf(const WorldImpl& world, EntityId id) {
  EntityRecord record;
  LoadRecord(world, id, record);
  return record;
}

// `updated_at` is in the row's stamp, or else is the cohort's.
void InsertEntity(WorldImpl& world, const EntityRecord& record, std::size_t more_to_come) {
  const auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
      record;
  const ConstRow row = record.row();
  const Entity entity = world.entities.Add(row.id(), *archetype, tier, more_to_come, 0);
  CopyRow(row, entity.row(), cells.size());
  NoteDeadlines(entity);
  entity.chunk.instances.Put(entity.index, instances);
  const Place place = entity.place();
  place.position() = position;
  if (route.is_active()) place.table->SetRoute(place.index, route);
  if (dice != Dice()) {
    place.table->AddDice();
    place.stored_dice() = dice;
  }
  DepositInHash(world.entities.hash(), entity);
  if (!key.empty()) world.entities.keys().Add(row.id(), key);
  StartTracking(world, place);
  if (pin) world.lod.classifier().Pin(place, *archetype, pin);
}

// Most changes leave an entity's place in the indexes alone, and are put back in its row.
void RestoreEntity(WorldImpl& world, const EntityRecord& record) {
  const auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
      record;
  const EntityId id = record.row().id();
  const Place place = world.entities.Find(id);
  const auto fits = [&](const Entity& entity, const Route* present_route) {
    return &entity.archetype() == record.archetype && entity.cohort.tier == record.tier &&
           place.position() == record.position && place.dice() == record.dice &&
           (present_route != nullptr ? *present_route == record.route
                                     : !record.route.is_active()) &&
           world.lod.PinOf(*record.archetype, id) == record.pin;
  };
  if (!place.exists() || !fits(world.entities.At(place.location()), place.route())) {
    if (place.exists()) RemoveEntity(world, id);
    InsertEntity(world, record);
    return;
  }
  const Entity entity = world.entities.At(place.location());
  WithdrawFromHash(world.entities.hash(), entity);
  CopyRow(record.row(), entity.row(), cells.size());
  NoteDeadlines(entity);
  entity.chunk.instances.Take(entity.index);
  entity.chunk.instances.Put(entity.index, instances);
  DepositInHash(world.entities.hash(), entity);
  world.NoteForAuras({&id, 1});
}

void RemoveEntity(WorldImpl& world, EntityId id) {
  const Entity entity = world.entities[id];
  if (entity.archetype().lod) world.lod.classifier().Remove(id, entity.archetype());
  if (auto& octree = world.octrees[entity.archetype().layer])
    octree->Remove(entity.place(), world.entities);
  WithdrawFromHash(world.entities.hash(), entity);
  world.entities.Remove(id);
  world.NoteForAuras({&id, 1});
}

void RemoveWithFollowers(WorldImpl& world, EntityId id) {
  for (const std::string& name : world.viewers.FollowersOf(id)) {
    PrepareToChangeViewer(world, name);
    world.viewers.Remove(name);
  }
  RemoveEntity(world, id);
}

void FinishDespawn(WorldImpl& world, Event& despawn) {
  despawn.position = world.entities.PositionAt(world.entities.Find(despawn.id), despawn.time);
  RemoveWithFollowers(world, despawn.id);
}

}  // namespace tickwell
