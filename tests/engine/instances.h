// Shorthand for tests of effects that stack, pulse or modify stats.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/test_world.h"

namespace tickwell {

// Health does not regenerate, but has a rule for modifiers to act on.
inline WorldConfig ConfigWithEffects(std::vector<EffectConfig> effects) {
  WorldConfig config = ConfigWith({{.target = "Health"}});
  config.effects = std::move(effects);
  return config;
}

// It adds 1 to Pool every 3 s, for 12 s.
inline EffectConfig Drip(Stacking stacking = Stacking::kMerge) {
  return {.name = "drip",
          .duration = Us(12s),
          .every = Us(3s),
          .add = {{"Pool", 1}},
          .stacking = stacking};
}

inline std::vector<Event> Cast(TestWorld& world, const std::string& source,
                               const EffectApplication& effect) {
  return Must(Modify(world, {.ids = {kFirst}, .apply_effects = {effect}, .source = source})).events;
}

// Each of the world's latest events of effects, as "id +effect source" or "id -effect source".
inline std::vector<std::string> EffectEventsOf(const World& world) {
  std::vector<std::string> lines;
  for (const Event& event : world.events()) {
    if (event.effect.empty()) continue;
    lines.push_back(fmt::format("{} {}{} {}", ToNumber(event.id),
                                event.type == EventType::kEffectApplied ? '+' : '-',
                                event.effect.text(), event.source.text()));
  }
  return lines;
}

// By way of a snapshot, as the data of an export goes.
inline World ExportOf(const World& world, const WorldConfig& config, std::vector<EntityId> ids) {
  Export exported = Must(CopyForExport(world, Must(PlanExport(world, {std::move(ids)})), config));
  return Must(SavedWorld(exported.copy).Restore(config));
}

// Each as "source x strength, time left", and then its progress or that it is dormant.
inline std::vector<std::string> InstancesOf(const TestWorld& world) {
  std::vector<std::string> lines;
  for (const EffectState& one : world.Get().effects) {
    lines.push_back(fmt::format(
        "{} x {}, {}s{}{}", one.source.text(), one.strength, one.time_left.value_or(0) / kSecond,
        one.progress > 0 ? fmt::format(", at {}s", *one.progress / kSecond) : "",
        one.dormant ? ", dormant" : ""));
  }
  return lines;
}

}  // namespace tickwell
