#include "engine/get_entities.h"

#include "engine/lod/schedule.h"
#include "engine/query/entity_reader.h"
#include "engine/request_checks.h"

namespace tickwell {
namespace {

EntityInfo Describe(const World& world, EntityId id, EntityReader& reader) {
  const ConstEntity entity = world.entities[id];
  const EntityTemplate& kind = entity.kind();
  const EntityState state = reader.Read(entity);
  EntityInfo info{.id = id,
                  .kind = &kind,
                  .tier = entity.cohort.tier,
                  .pin = world.lod.PinOf(kind, id),
                  .position = state.row.position(),
                  .pending = IsFrozen(entity.cohort) ? 0 : world.time - state.updated_at};
  info.attributes.reserve(kind.initial.size());
  for (Slot slot = 0; slot < kind.initial.size(); ++slot)
    info.attributes.push_back(state.Value(slot));
  info.rules.reserve(kind.rules.size());
  for (const Rule& rule : kind.rules) {
    info.rules.push_back(
        {rule.target, WithoutNegativeZero(state.Rate(rule)), state.Remainder(rule)});
  }
  return info;
}

}  // namespace

Result<std::vector<EntityInfo>> GetEntities(const World& world, std::span<const EntityId> ids,
                                            bool projected) {
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesExist(world.entities, ids));
  EntityReader reader(world.time, projected);
  std::vector<EntityInfo> entities;
  entities.reserve(ids.size());
  for (const EntityId id : ids) entities.push_back(Describe(world, id, reader));
  return entities;
}

}  // namespace tickwell
