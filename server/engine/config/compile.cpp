#include "engine/config/compile.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/plans/request_checks.h"
#include "engine/plans/spawn_plan.h"
#include "engine/rules/compiled_config.h"
#include "engine/types.h"

namespace tickwell {
namespace {

void CheckTickRate(std::uint32_t tick_rate, Problems& problems) {
  if (tick_rate >= 1 && tick_rate <= kMaxTickRate) return;
  AddError(problems, FieldPath("tick_rate"), "{} is out of range; use 1 to {} frames a second",
           tick_rate, kMaxTickRate);
}

void MarkRuleTargets(const std::vector<RegenerationProfile>& profiles,
                     AttributeCatalog& attributes) {
  for (const RegenerationProfile& profile : profiles) {
    for (const RuleConfig& rule : profile.rules) {
      if (const auto target = attributes.Find(rule.target)) attributes.MarkRuleTarget(*target);
    }
  }
}

struct StartingEntities {
  EntityId next_id{};
  std::set<std::string_view> keys;
};

StartingEntities CheckStartingEntities(const WorldConfig& config, const CompiledConfig& compiled,
                                       Problems& problems) {
  const FieldPath path("entities");
  Occupancy occupancy;
  std::set<std::string_view> keys;
  for (std::size_t i = 0; i < config.entities.size() && !problems.IsHopeless(); ++i) {
    PlanSpawn(compiled, config.entities[i], occupancy, path[i], problems);
    const std::vector<std::string>& own_keys = config.entities[i].keys;
    const auto taken =
        std::ranges::find_if(own_keys, [&](const std::string& key) { return keys.contains(key); });
    if (taken != own_keys.end())
      AddError(problems, path[i] / "keys", "an earlier batch has the key {} too; change one",
               Quoted(*taken));
    keys.insert(own_keys.begin(), own_keys.end());
  }
  return {occupancy.next_id, std::move(keys)};
}

void CheckFollowed(const Viewer& viewer, const StartingEntities& entities, const FieldPath& path,
                   Problems& problems) {
  if (viewer.follow >= entities.next_id) {
    AddError(problems, path / "follow", "the world starts with no entity {}; add it to `entities`",
             ToNumber(viewer.follow));
  }
  if (!viewer.follow_key.empty() && !entities.keys.contains(viewer.follow_key)) {
    AddError(problems, path / "follow_key",
             "no starting entity has the key {}; add it to the `keys` of a batch",
             Quoted(viewer.follow_key));
  }
}

void CheckStartingViewers(const std::vector<Viewer>& viewers, const StartingEntities& entities,
                          Problems& problems) {
  const FieldPath path("viewers");
  if (!CheckViewers(viewers, path, problems)) return;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    CheckFollowed(viewers[i], entities, path[i], problems);
    if (names.insert(viewers[i].name).second) continue;
    AddError(problems, path[i] / "name", "viewer {} is listed twice; rename or remove one",
             Quoted(viewers[i].name));
  }
}

// Past these limits nothing else is checked, so that the refusal is quick.
bool CheckSizes(const WorldConfig& config, Problems& problems) {
  const auto size = [](const std::optional<Schema>& schema) { return schema ? schema->size() : 0; };
  const auto& [vital, combat, support] = config.schemas;
  return CheckCount(problems, FieldPath("schemas"), size(vital) + size(combat) + size(support),
                    kMaxAttributes) &&
         CheckCount(problems, FieldPath("regeneration_profiles"),
                    config.regeneration_profiles.size(), kMaxProfiles) &&
         CheckCount(problems, FieldPath("entity_configs"), config.entity_configs.size(),
                    kMaxEntityConfigs) &&
         CheckCount(problems, FieldPath("effects"), config.effects.size(), kMaxEffects);
}

}  // namespace

std::optional<CompiledConfig> Compile(const WorldConfig& config, Problems& problems) {
  if (!CheckSizes(config, problems)) return std::nullopt;
  CheckTickRate(config.tick_rate, problems);
  if (config.rewind_ticks > kMaxRewindTicks) {
    AddError(problems, FieldPath("rewind_ticks"), "{} is out of range; use 0 to {}",
             config.rewind_ticks, kMaxRewindTicks);
  }
  CompiledConfig compiled{.tick_rate = config.tick_rate,
                          .attributes = CompileSchemas(config.schemas, problems),
                          .seed = config.seed,
                          .rewind_ticks = config.rewind_ticks};
  CheckProfiles(config.regeneration_profiles, compiled.attributes, problems);
  MarkRuleTargets(config.regeneration_profiles, compiled.attributes);
  CompileEffects(config.effects, compiled, problems);
  compiled.archetypes = CompileArchetypes(config, compiled, problems);
  LinkAuras(config, compiled, problems);
  WarnOfIdleModifiers(compiled, problems);
  if (!problems.HasErrors()) {
    WarnOfFeedback(compiled, problems);
    WarnOfCostlyActions(compiled, problems);
  }
  CheckStartingViewers(config.viewers, CheckStartingEntities(config, compiled, problems), problems);
  if (problems.HasErrors()) return std::nullopt;
  AssignLayers(compiled.archetypes);
  compiled.hash = HashOfConfig(compiled);
  return compiled;
}

}  // namespace tickwell
