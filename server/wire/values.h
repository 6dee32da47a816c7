// Conversions of the small values that many messages share. They check nothing that the engine
// checks: what is out of range stays out of range, for the engine to report.
#pragma once

#include <google/protobuf/duration.pb.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/types.h"
#include "tickwell/v1/types.pb.h"

namespace tickwell::wire {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

// Rounds to the nearest microsecond, halves up. A negative duration stays negative.
Micros ToMicros(const google::protobuf::Duration& duration);
google::protobuf::Duration ToDuration(Micros time);

// Nothing for LOD_UNSPECIFIED. `field` names the field if the number is no Lod at all.
Result<std::optional<Tier>> ToTier(int lod, std::string_view field);
v1::Lod ToLod(Tier tier);

Position ToPosition(const v1::Position& position);
v1::Position ToMessage(const Position& position);

std::vector<EntityId> ToIds(const google::protobuf::RepeatedField<std::uint64_t>& ids);
std::vector<std::string> ToStrings(const Repeated<std::string>& texts);
std::vector<AttributeTest> ToTests(const Repeated<v1::AttributeTest>& tests);
PositionColumns ToColumns(const v1::Positions& positions);
void Describe(const PositionColumns& columns, v1::Positions& positions);
std::vector<AttributeColumn> ToColumns(const Repeated<v1::AttributeColumn>& columns);
std::vector<Viewer> ToViewers(const Repeated<v1::Viewer>& viewers);
Scatter ToScatter(const v1::Scatter& scatter);

// The same bytes for equal messages, in this program. By default a map's order changes between
// runs.
std::string SerializeInOrder(const google::protobuf::Message& message);

// `names` are those of the world's attributes.
void AddColumns(const std::vector<ValueColumn>& columns, const std::vector<std::string>& names,
                Repeated<v1::AttributeColumn>& messages);

// Fills in the `ids` and `columns` of a reply.
template <typename Response>
void AddRows(const std::vector<EntityId>& ids, const std::vector<ValueColumn>& columns,
             const std::vector<std::string>& names, Response& response) {
  response.mutable_ids()->Reserve(response.ids_size() + static_cast<int>(ids.size()));
  for (const EntityId id : ids) response.add_ids(ToNumber(id));
  AddColumns(columns, names, *response.mutable_columns());
}

// The value of a field that has presence.
template <typename T>
std::optional<T> If(bool is_present, T value) {
  return is_present ? std::optional(value) : std::nullopt;
}

template <typename Message, typename Convert>
auto ConvertEach(const Repeated<Message>& messages, const Convert& convert) {
  std::vector<std::invoke_result_t<Convert, const Message&>> converted;
  converted.reserve(static_cast<std::size_t>(messages.size()));
  for (const Message& message : messages) converted.push_back(convert(message));
  return converted;
}

// Of a Threshold or an AttributeTest.
template <typename Message>
std::optional<Comparison> ToComparison(const Message& message) {
  if (message.has_below()) return Comparison{Relation::kBelow, message.below()};
  if (message.has_at_most()) return Comparison{Relation::kAtMost, message.at_most()};
  if (message.has_at_least()) return Comparison{Relation::kAtLeast, message.at_least()};
  if (message.has_above()) return Comparison{Relation::kAbove, message.above()};
  if constexpr (requires { message.equals(); }) {
    if (message.has_equals()) return Comparison{Relation::kEquals, message.equals()};
    if (message.has_not_equals()) return Comparison{Relation::kNotEquals, message.not_equals()};
  }
  return std::nullopt;
}

// Of an EffectApplication or an ActionEffect.
template <typename Message>
EffectApplication ToApplication(const Message& message) {
  return {.name = message.name(),
          .strength = message.has_strength() ? message.strength() : 1,
          .duration = If(message.has_duration(), ToMicros(message.duration()))};
}

// Adds the entities that the request names to the command.
template <typename Command, typename Request>
Command WithTargetsOf(const Request& request, Command command = {}) {
  command.ids = ToIds(request.ids());
  command.keys = ToStrings(request.keys());
  command.skip_missing = request.skip_missing();
  return command;
}

// Of a WalkRequest or a Route.
template <typename Message>
RouteSpec ToRouteSpec(const Message& message) {
  const auto to_columns = [](const v1::Positions& waypoint) { return ToColumns(waypoint); };
  return {.waypoints = ConvertEach(message.waypoints(), to_columns),
          .speeds = {message.speeds().begin(), message.speeds().end()},
          .loop = message.loop(),
          .relative = message.relative()};
}

// Of a SpawnRequest or an EntityBatch.
template <typename Message>
SpawnCommand ToSpawnCommand(const Message& message) {
  return {.entity_config = message.entity_config(),
          .count = message.count() > 0
                       ? message.count()
                       : static_cast<std::uint32_t>(std::max(message.keys_size(), 1)),
          .positions = ToColumns(message.positions()),
          .attributes = ToColumns(message.attributes()),
          .scatter = ToScatter(message.scatter()),
          .keys = ToStrings(message.keys()),
          .walk = ToRouteSpec(message.walk())};
}

}  // namespace tickwell::wire
