#include "engine/entity_record.h"

#include "engine/hash/terms.h"
#include "engine/world.h"

namespace tickwell {

EntityRecord RecordOf(const World& world, EntityId id) {
  const ConstEntity entity = world.entities[id];
  const EntityTemplate& kind = entity.kind();
  EntityRecord record{.kind = &kind,
                      .cells = std::vector<double>(kind.column_count),
                      .tier = entity.cohort.tier,
                      .pin = world.lod.PinOf(kind, id),
                      .key = world.entities.keys().Of(id)};
  CopyRow(entity.row(), record.row(), kind.column_count);
  if (const ActiveEffects* effects = world.entities.effects().Find(id)) record.effects = *effects;
  return record;
}

void InsertEntity(World& world, const EntityRecord& record, std::size_t more_to_come) {
  const EntityTemplate& kind = *record.kind;
  const EntityId id = record.row().id();
  const Entity entity = world.entities.Add(id, kind, record.tier, more_to_come);
  CopyRow(record.row(), entity.row(), kind.column_count);
  if (kind.wake_column) entity.chunk.wakes.Note(entity.index, record.row()[*kind.wake_column]);
  if (!record.effects.empty()) world.entities.effects().FindOrAdd(id) = record.effects;
  DepositInHash(entity, world.entities.effects());
  if (record.key) world.entities.keys().Add(id, record.key);
  if (LodClassifier* classifier = world.lod.ClassifierOf(kind)) {
    classifier->Add({id, record.row().position()});
    if (record.pin) classifier->Pin(PlaceIn(record.row()), record.pin);
  }
}

void RemoveEntity(World& world, EntityId id) {
  const Entity entity = world.entities[id];
  if (LodClassifier* classifier = world.lod.ClassifierOf(entity.kind())) {
    classifier->Remove({id, entity.row().position()}, entity.cohort.tier);
  }
  WithdrawFromHash(entity, world.entities.effects());
  world.entities.Remove(id);
}

}  // namespace tickwell
