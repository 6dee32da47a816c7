#include "wire/changes.h"

#include <optional>
#include <vector>

#include "engine/engine.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::wire {

Status Change(World& world, const v1::SpawnRequest& request, v1::SpawnResponse& response) {
  TICKWELL_ASSIGN_OR_RETURN(const EntityId first_id, Spawn(world, ToSpawnCommand(request)));
  response.set_first_id(ToNumber(first_id));
  return {};
}

Status Change(World& world, const v1::DespawnRequest& request, v1::DespawnResponse& /*response*/) {
  return Despawn(world, {.ids = ToIds(request.ids())});
}

Status Change(World& world, const v1::ModifyRequest& request, v1::ModifyResponse& response) {
  const ModifyCommand command{.ids = ToIds(request.ids()),
                              .set = ToColumns(request.set()),
                              .add = ToColumns(request.add())};
  TICKWELL_ASSIGN_OR_RETURN(const std::vector<Event> events, Modify(world, command));
  AddEvents(events, response);
  return {};
}

Status Change(World& world, const v1::MoveRequest& request, v1::MoveResponse& /*response*/) {
  return Move(world, {.ids = ToIds(request.ids()), .positions = ToColumns(request.positions())});
}

Status Change(World& world, const v1::UpdateViewersRequest& request,
              v1::UpdateViewersResponse& /*response*/) {
  return UpdateViewers(world, {.set = ToViewers(request.set()),
                               .remove = {request.remove().begin(), request.remove().end()}});
}

Status Change(World& world, const v1::PinLodRequest& request, v1::PinLodResponse& /*response*/) {
  TICKWELL_ASSIGN_OR_RETURN(const std::optional<Tier> tier, ToTier(request.lod(), "lod"));
  return PinLod(world, {.ids = ToIds(request.ids()), .tier = tier});
}

}  // namespace tickwell::wire
