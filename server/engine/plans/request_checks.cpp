#include "engine/plans/request_checks.h"

#include <algorithm>
#include <array>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/simd/kernels.h"
#include "engine/types.h"

namespace tickwell {
namespace {

void CheckColumn(std::span<const double> values, std::size_t rows, const FieldPath& path,
                 Problems& problems) {
  if (values.size() != 1 && values.size() != rows) {
    AddError(problems, path, "has {} values for {} entities; give one for all, or one for each",
             values.size(), rows);
    return;
  }
  if (simd::AreAllInRange(values)) return;
  const auto bad = std::ranges::find_if_not(values, IsInRange);
  CheckNumber(problems, path[static_cast<std::size_t>(bad - values.begin())], *bad);
}

Condition ResolvePresenceTest(const CompiledConfig& config, const AttributeTest& test,
                              const FieldPath& path, Problems& problems) {
  const bool wants_effect = !test.has_effect.empty();
  const char* field = wants_effect ? "has_effect" : "lacks_effect";
  if (!test.attribute.empty() || test.test || !test.of.empty() ||
      (wants_effect && !test.lacks_effect.empty())) {
    AddError(problems, path / field,
             "is a test by itself; put any other test in an entry of its own");
  }
  const Effect* effect =
      config.FindEffect(wants_effect ? test.has_effect : test.lacks_effect, path / field, problems);
  return {.effect = effect != nullptr ? effect->index : 0, .wants_effect = wants_effect};
}

Condition ResolveAttributeTest(const CompiledConfig& config, const AttributeTest& test,
                               const FieldPath& path, Problems& problems) {
  const auto slot = config.attributes.Find(test.attribute, path / "attribute", problems);
  CheckComparison(problems, path, test.test);
  return {.attribute = slot.value_or(0),
          .test = test.test.value_or(Comparison()),
          .of = ResolveOf(config.attributes, test.of, path / "of", problems)};
}

}  // namespace

std::vector<SlotColumn> ResolveColumns(const CompiledConfig& config,
                                       const std::vector<AttributeColumn>& columns,
                                       std::size_t rows, const FieldPath& path,
                                       Problems& problems) {
  std::vector<SlotColumn> resolved;
  if (!CheckCount(problems, path, columns.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const FieldPath column = path[i];
    const auto slot = config.attributes.Find(columns[i].attribute, column / "attribute", problems);
    CheckColumn(columns[i].values, rows, column / "values", problems);
    if (slot)
      resolved.push_back({*slot, config.attributes.ColumnToWrite(*slot), columns[i].values});
  }
  return resolved;
}

void CheckPositions(const PositionColumns& positions, std::size_t rows, const FieldPath& path,
                    Problems& problems) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!positions[axis].empty())
      CheckColumn(positions[axis], rows, path / kAxisNames[axis], problems);
  }
}

void CheckRoute(const RouteSpec& route, std::size_t rows, const FieldPath& path,
                Problems& problems) {
  if (!CheckCount(problems, path / "waypoints", route.waypoints.size(), kMaxWaypoints)) return;
  for (std::size_t i = 0; i < route.waypoints.size(); ++i)
    CheckPositions(route.waypoints[i], rows, (path / "waypoints")[i], problems);
  if (route.speeds.empty() || route.waypoints.empty()) return;
  CheckColumn(route.speeds, rows, path / "speeds", problems);
  const auto negative = std::ranges::find_if(route.speeds, [](double speed) { return speed < 0; });
  if (negative == route.speeds.end() || !IsInRange(*negative)) return;
  CheckNotNegative(problems,
                   (path / "speeds")[static_cast<std::size_t>(negative - route.speeds.begin())],
                   *negative);
}

std::optional<Slot> ResolveOf(const AttributeCatalog& attributes, const std::string& name,
                              const FieldPath& path, Problems& problems) {
  if (name.empty()) return std::nullopt;
  const std::optional<Slot> slot = attributes.Find(name, path, problems);
  if (slot && attributes[*slot].is_rule_target) {
    AddError(problems, path,
             "{} is a rule's target, so the limit would move by itself; name an attribute "
             "that no rule targets, or leave `of` out",
             Quoted(name));
  }
  return slot;
}

std::vector<Condition> ResolveTests(const CompiledConfig& config,
                                    const std::vector<AttributeTest>& tests, const FieldPath& path,
                                    Problems& problems) {
  std::vector<Condition> resolved;
  if (!CheckCount(problems, path, tests.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const bool tests_presence = !tests[i].has_effect.empty() || !tests[i].lacks_effect.empty();
    resolved.push_back(tests_presence ? ResolvePresenceTest(config, tests[i], path[i], problems)
                                      : ResolveAttributeTest(config, tests[i], path[i], problems));
  }
  if (problems.HasErrors()) resolved.clear();
  return resolved;
}

const Effect* ResolveEffect(const CompiledConfig& config, const std::string& name,
                            const FieldPath& path, Problems& problems) {
  const Effect* effect = config.FindEffect(name, path, problems);
  if (effect == nullptr || !effect->is_granted) return effect;
  AddError(problems, path,
           "an aura grants {}, so only auras give and take it; name the aura's own effect, or "
           "another one",
           Quoted(name));
  return nullptr;
}

std::vector<EffectIndex> ResolveEffects(const CompiledConfig& config,
                                        const std::vector<std::string>& names,
                                        const FieldPath& path, Problems& problems) {
  std::vector<EffectIndex> effects;
  if (!CheckCount(problems, path, names.size(), kMaxEffects)) return effects;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const Effect* effect = ResolveEffect(config, names[i], path[i], problems))
      effects.push_back(effect->index);
  }
  return effects;
}

std::vector<EffectToApply> ResolveApplications(const CompiledConfig& config,
                                               const std::vector<EffectApplication>& applications,
                                               const FieldPath& path, Problems& problems) {
  std::vector<EffectToApply> resolved;
  if (!CheckCount(problems, path, applications.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < applications.size(); ++i) {
    const auto& [name, strength, duration] = applications[i];
    const Effect* effect = ResolveEffect(config, name, path[i] / "name", problems);
    CheckPositive(problems, path[i] / "strength", strength);
    if (duration) CheckPositiveDuration(problems, path[i] / "duration", *duration);
    if (effect != nullptr)
      resolved.push_back({effect, strength, duration ? duration : effect->duration});
  }
  return resolved;
}

std::vector<Slot> ResolveAttributes(const CompiledConfig& config,
                                    const std::vector<std::string>& names, const FieldPath& path,
                                    Problems& problems) {
  std::vector<Slot> slots;
  if (!CheckCount(problems, path, names.size(), kMaxColumnsInRequest)) return slots;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const auto slot = config.attributes.Find(names[i], path[i], problems))
      slots.push_back(*slot);
  }
  return slots;
}

bool CheckViewers(const std::vector<Viewer>& viewers, const FieldPath& path, Problems& problems) {
  if (!CheckCount(problems, path, viewers.size(), kMaxViewers)) return false;
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    const auto& [name, position, ttl, follow, follow_key] = viewers[i];
    const std::array<bool, 3> is_given = {position != Position{}, follow != EntityId{},
                                          !follow_key.empty()};
    if (std::ranges::count(is_given, true) > 1) {
      AddError(problems, path[i],
               "it would be in two places; give one of `position`, `follow` and `follow_key`");
    }
    if (ttl && (*ttl <= 0 || *ttl > kMaxTime))
      CheckPositiveDuration(problems, path[i] / "ttl", *ttl);
    // Viewers are sent on every frame, so spell out their paths only when something is wrong.
    if (!NameFault(name) && std::ranges::all_of(position, IsInRange)) continue;
    CheckName(problems, path[i] / "name", name);
    CheckPosition(problems, path[i] / "position", position);
  }
  return true;
}

}  // namespace tickwell
