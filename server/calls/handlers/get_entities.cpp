#include <cstddef>
#include <utility>
#include <vector>

#include "calls/handlers.h"
#include "engine/get_entities.h"
#include "wire/entities.h"
#include "wire/limits.h"
#include "wire/reply_capacity.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

Status TooMany(const v1::GetEntitiesRequest& request, std::size_t most) {
  return ResourceExhausted(
      "ids: {} entities are past the limit of one reply; ask for at most {} at a time, or use "
      "Query",
      request.ids_size() + request.keys_size(), most);
}

}  // namespace

Status HandleGetEntities(WorldState& state, const v1::GetEntitiesRequest& request,
                         v1::GetEntitiesResponse& response) {
  if (std::cmp_greater(request.ids_size() + request.keys_size(), wire::kMaxEntitiesInReply)) {
    return TooMany(request, wire::kMaxEntitiesInReply);
  }
  TICKWELL_ASSIGN_OR_RETURN(const GetEntitiesResult result,
                            GetEntities(state.world, {.ids = wire::ToIds(request.ids()),
                                                      .projected = request.projected(),
                                                      .keys = wire::ToStrings(request.keys()),
                                                      .skip_missing = request.skip_missing()}));
  wire::ReplyCapacity capacity;
  wire::AddSkipped(result.skipped, response, capacity);
  const std::vector<EntityInfo>& entities = result.entities;
  std::size_t bytes = response.ByteSizeLong();
  for (std::size_t i = 0; i < entities.size(); ++i) {
    v1::Entity& entity = *response.add_entities();
    wire::Describe(entities[i], state.world.attribute_names(), entity);
    bytes += entity.ByteSizeLong();
    if (bytes > wire::kMaxReplyBytes) return TooMany(request, i);
  }
  return {};
}

}  // namespace tickwell::calls
