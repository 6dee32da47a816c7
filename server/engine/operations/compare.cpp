#include "engine/world.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "engine/entity/entity_view.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/records.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// Names and values, with the most telling first.
using Fields = std::vector<std::pair<std::string, std::string>>;

std::string SecondsText(Micros time) {
  return time == kNever ? "never" : fmt::format("{}.{:06}s", time / kSecond, time % kSecond);
}

std::string TierText(Tier tier) {
  return std::array{"high", "medium", "low", "off"}[IndexOf(tier)];
}

std::string PositionText(const Position& position) {
  return fmt::format("({}, {}, {})", position[0], position[1], position[2]);
}

Fields FieldsOfWorld(const World& world) {
  Fields fields = {{"tick", std::to_string(world.tick())},
                   {"time", SecondsText(world.time())},
                   {"paused", world.paused ? "yes" : "no"},
                   {"next id", std::to_string(ToNumber(world.impl().entities.next_id()))}};
  for (const auto& [name, viewer] : world.viewers()) {
    fields.emplace_back("position of viewer " + name, PositionText(viewer.position));
    if (viewer.follow != EntityId{})
      fields.emplace_back("entity of viewer " + name, std::to_string(ToNumber(viewer.follow)));
    if (viewer.expires_at != kNever)
      fields.emplace_back("end of viewer " + name, SecondsText(viewer.expires_at));
  }
  return fields;
}

void AddRuleFields(const EntityView& state, const Rule& rule, const std::string& target,
                   Fields& fields) {
  const Run run = state.PresentRun(rule);
  fields.emplace_back("rate of " + target,
                      fmt::format("{}", WithoutNegativeZero(state.RatePerSecond(rule))));
  fields.emplace_back("remainder of " + target, SecondsText(run.RemainderAt(state.updated_at)));
  fields.emplace_back("rule of " + target, state.Anchor(rule) == kNever ? "stopped" : "running");
  if (rule.chained) return;
  fields.emplace_back("run of " + target,
                      fmt::format("{} from {}", SecondsText(run.AppliedAt(state.updated_at)),
                                  state.row.attribute(rule.target)));
}

void AddInstanceFields(const Archetype& archetype, std::span<const Instance> instances, Micros now,
                       Fields& fields) {
  for (std::size_t i = 0, number = 1; i < instances.size(); ++i) {
    const Instance& instance = instances[i];
    const Effect& effect = archetype.effects[instance.effect];
    number = i > 0 && instances[i - 1].effect == instance.effect ? number + 1 : 1;
    const std::string name =
        number == 1 ? effect.name.text() : fmt::format("{} {}", effect.name.text(), number);
    const Micros end = instance.ends_at();
    fields.emplace_back("strength of " + name, fmt::format("{}", instance.strength));
    fields.emplace_back("time left of " + name, SecondsText(end == kNever ? kNever : end - now));
    if (!instance.source.empty()) fields.emplace_back("source of " + name, instance.source.text());
    if (!instance.is_awake) fields.emplace_back("state of " + name, "dormant");
    if (effect.every)
      fields.emplace_back("progress of " + name, SecondsText(instance.ProgressAt(effect, now)));
  }
}

void AddRouteFields(const Position& origin, const Route& route, Micros now, Fields& fields) {
  const Walker walker(origin, route);
  fields.emplace_back("its pace", fmt::format("{}", route.pace));
  if (route.speed()) fields.emplace_back("its speed", fmt::format("{}", *route.speed()));
  fields.emplace_back("its route", walker.loops() ? "loops" : "ends");
  fields.emplace_back("origin of its route", PositionText(origin));
  for (std::size_t number = 1; const Position& waypoint : walker.WaypointsFrom(0))
    fields.emplace_back(fmt::format("waypoint {}", number++), PositionText(waypoint));
  fields.emplace_back("run of its route",
                      fmt::format("{} from {}", SecondsText(now - route.anchor), route.start));
}

Fields FieldsOfEntity(const WorldImpl& world, EntityId id) {
  if (!world.entities.Contains(id)) return {};
  const EntityRecord record = RecordOf(world, id);
  const auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
      record;
  const std::vector<std::string>& names = world.config.attributes.names();
  Fields fields = {{"entity config", archetype->name.text()}};
  for (Slot slot = 0; slot < archetype->initial.size(); ++slot) {
    fields.emplace_back(names[slot], fmt::format("{}", record.view().Value(slot)));
  }
  if (!key.empty()) fields.emplace_back("its key", key);
  fields.emplace_back("its position", PositionText(world.PositionOf(id)));
  if (route.is_active())
    AddRouteFields(position, route, archetype->FreezesIn(tier) ? updated_at : world.time, fields);
  if (archetype->rolls) {
    fields.emplace_back("its rolls", std::to_string(dice.rolls));
    fields.emplace_back("its dice", std::to_string(ToNumber(dice.FirstIdOf(id))));
  }
  fields.emplace_back("its tier", TierText(tier));
  if (pin) fields.emplace_back("its pin", TierText(*pin));
  fields.emplace_back("pending time",
                      SecondsText(archetype->FreezesIn(tier) ? 0 : world.time - updated_at));
  for (const Stat& stat : archetype->stats)
    fields.emplace_back("base of " + names[stat.slot], fmt::format("{}", cells[stat.base_column]));
  AddInstanceFields(*archetype, instances.items(), updated_at, fields);
  for (const Rule& rule : archetype->rules)
    AddRuleFields(record.view(), rule, names[rule.target], fields);
  return fields;
}

std::vector<Difference> CompareFields(std::optional<EntityId> id, const Fields& a,
                                      const Fields& b) {
  if (a.empty() != b.empty()) {
    return {
        {id, "entity config", a.empty() ? "none" : a[0].second, b.empty() ? "none" : b[0].second}};
  }
  std::vector<Difference> differences;
  std::multimap<std::string_view, std::string_view> unmatched(b.begin(), b.end());
  for (const auto& [name, value] : a) {
    const auto other = unmatched.lower_bound(name);
    if (other == unmatched.end() || other->first != name) {
      differences.push_back({id, name, value, "none"});
      continue;
    }
    if (other->second != value)
      differences.push_back({id, name, value, std::string(other->second)});
    unmatched.erase(other);
  }
  for (const auto& [name, value] : unmatched) {
    differences.push_back({id, std::string(name), "none", std::string(value)});
  }
  return differences;
}

// Far quicker than spelling out its fields.
std::uint64_t FingerprintOf(const WorldImpl& world, EntityId id, EntityRecord& buffer) {
  if (!world.entities.Contains(id)) return 0;
  LoadRecord(world, id, buffer);
  return HashOfRecord(buffer);
}

std::optional<EntityId> NextIdInEither(const WorldImpl& a, const WorldImpl& b, EntityId after) {
  const std::optional<EntityId> in_a = a.entities.IdAfter(after);
  const std::optional<EntityId> in_b = b.entities.IdAfter(after);
  if (in_a && in_b) return std::min(in_a, in_b);
  return in_a ? in_a : in_b;
}

}  // namespace

WorldDifferences Compare(const World& first, const World& second) {
  WorldDifferences differences{
      CompareFields(std::nullopt, FieldsOfWorld(first), FieldsOfWorld(second))};
  const WorldImpl& a = first.impl();
  const WorldImpl& b = second.impl();
  EntityRecord buffer;
  for (auto id = NextIdInEither(a, b, {}); id; id = NextIdInEither(a, b, *id)) {
    if (FingerprintOf(a, *id, buffer) == FingerprintOf(b, *id, buffer)) continue;
    const auto fields = CompareFields(id, FieldsOfEntity(a, *id), FieldsOfEntity(b, *id));
    if (fields.empty()) continue;
    if (differences.entities++ == 0)
      differences.fields.insert(differences.fields.end(), fields.begin(), fields.end());
  }
  return differences;
}

}  // namespace tickwell
