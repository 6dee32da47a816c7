#include "wire/changes.h"

#include <cstddef>
#include <optional>

#include "engine/engine.h"
#include "wire/values.h"

namespace tickwell::wire {
namespace {

template <typename Command, typename Request>
Command WithTargetsOf(const Request& request, Command command = {}) {
  command.ids = ToIds(request.ids());
  command.keys = ToStrings(request.keys());
  command.skip_missing = request.skip_missing();
  return command;
}

template <typename Response>
Status ReportSkipped(const Result<Skipped>& skipped, Response& response, ReplyRoom& room) {
  if (skipped.ok()) AddSkipped(*skipped, response, room);
  return skipped.status();
}

EffectApplication ToApplication(const v1::EffectApplication& message) {
  EffectApplication application{
      .name = message.name(), .duration = If(message.has_duration(), ToMicros(message.duration()))};
  if (message.has_strength()) application.strength = message.strength();
  return application;
}

// Before the change is made, since afterwards it could not be refused.
Status TakeRoomForValues(const ModifyCommand& command, ReplyRoom& room) {
  constexpr std::size_t kNumbersForAName = 20;
  const std::size_t columns = command.return_attributes.size();
  const std::size_t rows = command.ids.size() + command.keys.size();
  const std::size_t numbers = columns == 0 ? 0 : rows * (columns + 1) + columns * kNumbersForAName;
  if (numbers > room.numbers) {
    return ResourceExhausted(
        "return_attributes: {} of {} entities would pass the limit of {} numbers in a reply; ask "
        "for fewer, or use Query",
        columns, rows, ReplyRoom::kNumbers);
  }
  room.numbers -= numbers;
  return {};
}

}  // namespace

Status Change(World& world, const v1::SpawnRequest& request, v1::SpawnResponse& response,
              ReplyRoom& /*room*/) {
  TICKWELL_ASSIGN_OR_RETURN(const EntityId first_id, Spawn(world, ToSpawnCommand(request)));
  response.set_first_id(ToNumber(first_id));
  return {};
}

Status Change(World& world, const v1::DespawnRequest& request, v1::DespawnResponse& response,
              ReplyRoom& room) {
  return ReportSkipped(Despawn(world, WithTargetsOf<DespawnCommand>(request)), response, room);
}

Status Change(World& world, const v1::ModifyRequest& request, v1::ModifyResponse& response,
              ReplyRoom& room) {
  const auto command = WithTargetsOf<ModifyCommand>(
      request, {.set = ToColumns(request.set()),
                .add = ToColumns(request.add()),
                .apply_effects = ConvertEach(request.apply_effects(), ToApplication),
                .remove_effects = ToStrings(request.remove_effects()),
                .require = ToTests(request.require()),
                .return_attributes = ToStrings(request.return_attributes())});
  TICKWELL_RETURN_IF_ERROR(TakeRoomForValues(command, room));
  TICKWELL_ASSIGN_OR_RETURN(const ModifyResult result, Modify(world, command));
  AddEvents(world.events, response, room);
  AddSkipped(result.skipped, response, room);
  AddRows(result.ids, result.values, world.config.attributes.names(), response);
  return {};
}

Status Change(World& world, const v1::MoveRequest& request, v1::MoveResponse& response,
              ReplyRoom& room) {
  const auto command =
      WithTargetsOf<MoveCommand>(request, {.positions = ToColumns(request.positions())});
  return ReportSkipped(Move(world, command), response, room);
}

Status Change(World& world, const v1::UpdateViewersRequest& request,
              v1::UpdateViewersResponse& /*response*/, ReplyRoom& /*room*/) {
  return UpdateViewers(world,
                       {.set = ToViewers(request.set()), .remove = ToStrings(request.remove())});
}

Status Change(World& world, const v1::PinLodRequest& request, v1::PinLodResponse& response,
              ReplyRoom& room) {
  TICKWELL_ASSIGN_OR_RETURN(const std::optional<Tier> tier, ToTier(request.lod(), "lod"));
  return ReportSkipped(PinLod(world, WithTargetsOf<PinLodCommand>(request, {.tier = tier})),
                       response, room);
}

}  // namespace tickwell::wire
