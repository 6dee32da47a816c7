#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "engine/get_entities.h"
#include "wire/limits.h"
#include "wire/reads.h"
#include "wire/values.h"

namespace tickwell::wire {
namespace {

void DescribeRegeneration(const EntityInfo& info, const std::vector<std::string>& names,
                          v1::RegenerationState& regeneration) {
  regeneration.set_active(info.kind->regeneration == Regeneration::kActive);
  for (const RuleState& state : info.rules) {
    v1::RuleState& rule = *regeneration.add_rules();
    rule.set_target(names[state.target]);
    rule.set_rate(state.rate);
    *rule.mutable_remainder() = ToDuration(state.remainder);
  }
}

void Describe(const EntityInfo& info, const std::vector<std::string>& names, v1::Entity& entity) {
  entity.set_id(ToNumber(info.id));
  entity.set_entity_config(info.kind->name);
  entity.set_lod(ToLod(info.tier));
  if (info.pin) entity.set_pinned_lod(ToLod(*info.pin));
  *entity.mutable_position() = ToMessage(info.position);
  for (Slot slot = 0; slot < info.attributes.size(); ++slot) {
    (*entity.mutable_attributes())[names[slot]] = info.attributes[slot];
  }
  *entity.mutable_pending() = ToDuration(info.pending);
  if (info.kind->regeneration != Regeneration::kAbsent) {
    DescribeRegeneration(info, names, *entity.mutable_regeneration());
  }
}

Status TooMany(const v1::GetEntitiesRequest& request, std::size_t most) {
  return ResourceExhausted(
      "ids: {} entities are past the limit of one reply; ask for at most {} at a time, or use "
      "Query",
      request.ids_size(), most);
}

}  // namespace

Status Read(const World& world, const v1::GetEntitiesRequest& request,
            v1::GetEntitiesResponse& response) {
  if (std::cmp_greater(request.ids_size(), kMaxEntitiesInReply)) {
    return TooMany(request, kMaxEntitiesInReply);
  }
  TICKWELL_ASSIGN_OR_RETURN(const std::vector<EntityInfo> entities,
                            GetEntities(world, ToIds(request.ids()), request.projected()));
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < entities.size(); ++i) {
    v1::Entity& entity = *response.add_entities();
    Describe(entities[i], world.config.attributes.names(), entity);
    bytes += entity.ByteSizeLong();
    if (bytes > kMaxReplyBytes) return TooMany(request, i);
  }
  return {};
}

}  // namespace tickwell::wire
