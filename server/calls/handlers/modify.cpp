#include <cstddef>

#include "calls/world_state.h"
#include "engine/modify.h"
#include "tickwell/v1/changes.pb.h"
#include "wire/reply_capacity.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

EffectApplication ToApplication(const v1::EffectApplication& message) {
  EffectApplication application{
      .name = message.name(),
      .duration = wire::If(message.has_duration(), wire::ToMicros(message.duration()))};
  if (message.has_strength()) application.strength = message.strength();
  return application;
}

ModifyCommand ToModifyCommand(const v1::ModifyRequest& request) {
  return wire::WithTargetsOf<ModifyCommand>(
      request, {.set = wire::ToColumns(request.set()),
                .add = wire::ToColumns(request.add()),
                .apply_effects = wire::ConvertEach(request.apply_effects(), ToApplication),
                .remove_effects = wire::ToStrings(request.remove_effects()),
                .require = wire::ToTests(request.require()),
                .return_attributes = wire::ToStrings(request.return_attributes())});
}

// Before the change is made, since afterwards it could not be refused.
Status ReserveCapacityForValues(const ModifyCommand& command, wire::ReplyCapacity& capacity) {
  constexpr std::size_t kNumbersForAName = 20;
  const std::size_t columns = command.return_attributes.size();
  const std::size_t rows = command.ids.size() + command.keys.size();
  const std::size_t numbers = columns == 0 ? 0 : rows * (columns + 1) + columns * kNumbersForAName;
  if (numbers > capacity.numbers) {
    return ResourceExhausted(
        "return_attributes: {} of {} entities would pass the limit of {} numbers in a reply; ask "
        "for fewer, or use Query",
        columns, rows, wire::ReplyCapacity::kNumbers);
  }
  capacity.numbers -= numbers;
  return {};
}

}  // namespace

Status HandleModify(WorldState& state, const v1::ModifyRequest& request,
                    v1::ModifyResponse& response, wire::ReplyCapacity& capacity) {
  const ModifyCommand command = ToModifyCommand(request);
  TICKWELL_RETURN_IF_ERROR(ReserveCapacityForValues(command, capacity));
  TICKWELL_ASSIGN_OR_RETURN(const ModifyResult result, Modify(state.world, command));
  wire::AddEvents(state.world.events, response, capacity);
  wire::AddSkipped(result.skipped, response, capacity);
  wire::AddRows(result.ids, result.values, state.world.attribute_names(), response);
  return {};
}

}  // namespace tickwell::calls
