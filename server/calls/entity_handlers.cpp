// The calls that change entities and viewers.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calls/handlers.h"
#include "calls/world_state.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "stored/export_data.h"
#include "tickwell/v1/reads.pb.h"
#include "wire/config.h"
#include "wire/reads.h"
#include "wire/reply_capacity.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

bool HasFilter(const v1::Selector& selector) {
  return !selector.ids().empty() || !selector.keys().empty() ||
         !selector.entity_configs().empty() || !selector.lods().empty() || selector.has_near() ||
         !selector.where().empty();
}

// Puts `select.` before each line of a refusal, since each begins with the path of a field.
Status WithinSelect(const Status& refusal) {
  std::string message = "select.";
  for (const char c : refusal.message()) message += c == '\n' ? "\nselect." : std::string(1, c);
  return {refusal.code(), message};
}

// The ids that a selector stands for. With `needs_attributes`, entities without any are left out.
Result<std::vector<EntityId>> ResolveSelector(WorldState& state, const v1::Selector& selector,
                                              bool needs_attributes) {
  // In changes recorded before format version 3, an empty selector means every entity.
  if (!selector.all() && !HasFilter(selector) && !state.is_replaying) {
    return InvalidArgument(
        "select: it has no filter, or only empty lists; give one, or set `all: true` if you mean "
        "every entity");
  }
  if (state.quota) TICKWELL_RETURN_IF_ERROR(state.quota->Reserve(state.world, selector));
  Result<QuerySpec> spec = wire::ToFilters(selector);
  if (!spec.ok()) return WithinSelect(spec.status());
  spec->projected = true;
  spec->attributes.emplace();
  // Reading any attribute leaves out the entities that have none.
  const std::vector<std::string>& names = state.world.attribute_names();
  if (needs_attributes && !names.empty()) spec->attributes->push_back(names.front());
  Result<std::vector<EntityId>> ids = Select(state.world, *spec);
  if (!ids.ok()) return WithinSelect(ids.status());
  return ids;
}

// Gives the command the ids of the request's `select`, if it has one, and holds them to the quota.
template <typename Request, typename Response, typename Command>
Status ApplySelector(WorldState& state, const Request& request, Response& response,
                     Command& command, bool needs_attributes = false) {
  if (!request.has_select()) return {};
  if (!command.ids.empty() || !command.keys.empty()) {
    return InvalidArgument(
        "select: the call has `ids` or `keys` too; put them inside `select`, or leave one out");
  }
  TICKWELL_ASSIGN_OR_RETURN(command.ids,
                            ResolveSelector(state, request.select(), needs_attributes));
  response.set_selected_count(static_cast<std::uint32_t>(command.ids.size()));
  if (!state.quota) return {};
  return state.quota->ReserveForTargets(state.world, request, command.ids.size(), "select");
}

EffectReduction ToReduction(const v1::EffectReduction& message) {
  return {message.name(), wire::If(message.has_strength(), message.strength()),
          wire::If(message.has_instances(), message.instances())};
}

ModifyCommand ToModifyCommand(const v1::ModifyRequest& request) {
  return wire::WithTargetsOf<ModifyCommand>(
      request, {.set = wire::ToColumns(request.set()),
                .add = wire::ToColumns(request.add()),
                .apply_effects = wire::ConvertEach(request.apply_effects(),
                                                   wire::ToApplication<v1::EffectApplication>),
                .remove_effects = wire::ToStrings(request.remove_effects()),
                .require = wire::ToTests(request.require()),
                .return_attributes = wire::ToStrings(request.return_attributes()),
                .source = request.source(),
                .remove_sources = wire::ToStrings(request.remove_sources()),
                .reduce_effects = wire::ConvertEach(request.reduce_effects(), ToReduction)});
}

Status CheckHoldOneValue(const std::vector<AttributeColumn>& columns, const char* field) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].values.size() == 1) continue;
    return InvalidArgument("{}[{}].values: has {} values, but the call has a `select`; give one",
                           field, i, columns[i].values.size());
  }
  return {};
}

Status CheckHoldOneValue(const RouteSpec& route) {
  const auto has_many = [](const std::vector<double>& column) { return column.size() > 1; };
  const auto any_has_many = [&](const PositionColumns& point) {
    return std::ranges::any_of(point, has_many);
  };
  if (route.waypoints.empty()) return {};
  if (!has_many(route.speeds) && std::ranges::none_of(route.waypoints, any_has_many)) return {};
  return InvalidArgument("{}: a column has several values, but the call has a `select`; give one",
                         has_many(route.speeds) ? "speeds" : "waypoints");
}

Status SelectTargets(WorldState& state, const v1::ModifyRequest& request,
                     v1::ModifyResponse& response, ModifyCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckHoldOneValue(command.set, "set"));
  TICKWELL_RETURN_IF_ERROR(CheckHoldOneValue(command.add, "add"));
  TICKWELL_RETURN_IF_ERROR(ValidateRequirements(state.world, command.require));
  const auto is_of_attribute = [](const AttributeTest& test) { return !test.attribute.empty(); };
  const bool needs_attributes = !command.set.empty() || !command.add.empty() ||
                                !command.return_attributes.empty() ||
                                std::ranges::any_of(command.require, is_of_attribute);
  TICKWELL_RETURN_IF_ERROR(ApplySelector(state, request, response, command, needs_attributes));
  // A call that names no entity to test is a mistake, but a selection may well be empty.
  if (command.ids.empty()) command.require.clear();
  return {};
}

// Reserves room for `return_attributes` before the change is made, while it can still be refused.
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

// Alone, an export has the reply to itself. In a batch, it shares the room for returned values.
std::size_t RoomForExport(const World& world, const wire::ReplyCapacity& capacity) {
  return IsInTransaction(world) ? capacity.numbers * sizeof(double) : stored::kMaxExportBytes;
}

Status CheckExportFits(std::size_t entities, std::size_t bytes, std::size_t room) {
  if (bytes <= room) return {};
  return ResourceExhausted(
      "ids: {} entities take at least {} bytes, past the limit of {} in a reply; export fewer at a "
      "time",
      entities, bytes, room);
}

}  // namespace

Status HandleSpawn(WorldState& state, const v1::SpawnRequest& request, v1::SpawnResponse& response,
                   wire::ReplyCapacity& /*capacity*/) {
  TICKWELL_ASSIGN_OR_RETURN(const EntityId first_id,
                            Spawn(state.world, wire::ToSpawnCommand(request)));
  response.set_first_id(ToNumber(first_id));
  return {};
}

Status HandleDespawn(WorldState& state, const v1::DespawnRequest& request,
                     v1::DespawnResponse& response, wire::ReplyCapacity& capacity) {
  auto command = wire::WithTargetsOf<DespawnCommand>(request);
  TICKWELL_RETURN_IF_ERROR(ApplySelector(state, request, response, command));
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, Despawn(state.world, command));
  wire::AddSkipped(skipped, response, capacity);
  return {};
}

Status HandleModify(WorldState& state, const v1::ModifyRequest& request,
                    v1::ModifyResponse& response, wire::ReplyCapacity& capacity) {
  ModifyCommand command = ToModifyCommand(request);
  if (request.has_select())
    TICKWELL_RETURN_IF_ERROR(SelectTargets(state, request, response, command));
  TICKWELL_RETURN_IF_ERROR(ReserveCapacityForValues(command, capacity));
  TICKWELL_ASSIGN_OR_RETURN(const ModifyResult result, Modify(state.world, command));
  wire::AddEvents(state.world.events(), response, capacity);
  wire::AddSkipped(result.skipped, response, capacity);
  wire::AddRows(result.ids, result.values, state.world.attribute_names(), response);
  return {};
}

Status HandleMove(WorldState& state, const v1::MoveRequest& request, v1::MoveResponse& response,
                  wire::ReplyCapacity& capacity) {
  const auto command = wire::WithTargetsOf<MoveCommand>(
      request, {.positions = wire::ToColumns(request.positions())});
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, Move(state.world, command));
  wire::AddSkipped(skipped, response, capacity);
  return {};
}

Status HandleWalk(WorldState& state, const v1::WalkRequest& request, v1::WalkResponse& response,
                  wire::ReplyCapacity& capacity) {
  auto command = wire::WithTargetsOf<WalkCommand>(request, {.route = wire::ToRouteSpec(request)});
  if (request.has_select()) TICKWELL_RETURN_IF_ERROR(CheckHoldOneValue(command.route));
  TICKWELL_RETURN_IF_ERROR(ApplySelector(state, request, response, command));
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, Walk(state.world, command));
  wire::AddEvents(state.world.events(), response, capacity);
  wire::AddSkipped(skipped, response, capacity);
  return {};
}

Status HandlePinLod(WorldState& state, const v1::PinLodRequest& request,
                    v1::PinLodResponse& response, wire::ReplyCapacity& capacity) {
  TICKWELL_ASSIGN_OR_RETURN(const std::optional<Tier> tier, wire::ToTier(request.lod(), "lod"));
  auto command = wire::WithTargetsOf<PinLodCommand>(request, {.tier = tier});
  TICKWELL_RETURN_IF_ERROR(ApplySelector(state, request, response, command));
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, PinLod(state.world, command));
  wire::AddSkipped(skipped, response, capacity);
  return {};
}

Status HandleUpdateViewers(WorldState& state, const v1::UpdateViewersRequest& request,
                           v1::UpdateViewersResponse& /*response*/,
                           wire::ReplyCapacity& /*capacity*/) {
  return UpdateViewers(state.world, {.set = wire::ToViewers(request.set()),
                                     .remove = wire::ToStrings(request.remove())});
}

Status HandleExportEntities(WorldState& state, const v1::ExportEntitiesRequest& request,
                            v1::ExportEntitiesResponse& response, wire::ReplyCapacity& capacity) {
  auto named = wire::WithTargetsOf<DespawnCommand>(request);
  TICKWELL_RETURN_IF_ERROR(ApplySelector(state, request, response, named));
  const std::size_t room = RoomForExport(state.world, capacity);
  const std::size_t rows = named.ids.size() + named.keys.size();
  TICKWELL_RETURN_IF_ERROR(CheckExportFits(rows, rows * sizeof(EntityId), room));
  TICKWELL_ASSIGN_OR_RETURN(const ExportPlan plan, PlanExport(state.world, named));
  TICKWELL_RETURN_IF_ERROR(CheckExportFits(plan.ids.size(), plan.bytes, room));

  const v1::WorldConfig config = stored::ConfigForExport(state.config, plan.entity_configs);
  Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(Export exported,
                            CopyForExport(state.world, plan, wire::ToConfig(config, problems)));
  stored::ExportData data = stored::EncodeExport(exported.copy, config);
  const std::size_t bytes = data.size_before_compression + exported.ids.size() * sizeof(EntityId);
  TICKWELL_RETURN_IF_ERROR(CheckExportFits(plan.ids.size(), bytes, room));

  if (request.despawn()) RemoveExported(state.world, plan);
  capacity.numbers -= std::min(capacity.numbers, bytes / sizeof(double) + 1);
  response.set_data(std::move(data.bytes));
  for (const EntityId id : exported.ids) response.add_ids(ToNumber(id));
  wire::AddSkipped(exported.skipped, response, capacity);
  return {};
}

Status HandleImportEntities(WorldState& state, const v1::ImportEntitiesRequest& request,
                            v1::ImportEntitiesResponse& response, wire::ReplyCapacity& capacity) {
  if (request.data().empty())
    return InvalidArgument("data: is missing; give the `data` of a reply of ExportEntities");
  const Result<World> exported = stored::DecodeExport(request.data());
  if (!exported.ok())
    return Refusal(exported.status().code(), "data: {}", exported.status().message());
  if (state.quota) TICKWELL_RETURN_IF_ERROR(state.quota->ReserveImport(state.world, *exported));

  const ImportOptions options{.elapsed = wire::ToMicros(request.elapsed()),
                              .accept_loss = request.accept_loss(),
                              .accept_clamping = request.accept_clamping()};
  TICKWELL_ASSIGN_OR_RETURN(const ImportResult result,
                            ImportEntities(state.world, *exported, options));
  response.set_first_id(ToNumber(result.first_id));
  response.set_count(static_cast<std::uint32_t>(exported->entity_count()));
  wire::AddEvents(state.world.events(), response, capacity);
  if (!result.despawned.empty())
    wire::Describe({.ids = result.despawned}, *response.mutable_despawned(), capacity);
  for (const std::string& loss : result.losses) response.add_losses(loss);
  return {};
}

}  // namespace tickwell::calls
