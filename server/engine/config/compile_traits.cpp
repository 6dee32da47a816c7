#include "engine/config/compile_traits.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>

#include "engine/base/names.h"
#include "engine/config/compile_effects.h"
#include "engine/config/compile_lod.h"
#include "engine/config/compile_schemas.h"
#include "engine/limits.h"

namespace tickwell {
namespace {

std::vector<double> CompileInitial(const AttributesTrait& trait, const CompiledConfig& compiled,
                                   const FieldPath& path, Problems& problems) {
  std::vector<double> initial(compiled.attributes.size());
  for (Slot slot = 0; slot < initial.size(); ++slot)
    initial[slot] = compiled.attributes[slot].initial;
  std::set<Slot> given;
  for (const auto& [name, value] : trait.initial) {
    const FieldPath field = path / Printable(name);
    const auto slot = compiled.attributes.Find(name, field, problems);
    if (!slot) continue;
    if (!given.insert(*slot).second) {
      problems.Error(field, "{} is given twice, in different letter case; remove one",
                     Quoted(name));
    }
    CheckInitial(value, compiled.attributes[*slot].bounds.fixed, field, problems);
    initial[*slot] = WithoutNegativeZero(value);
  }
  return initial;
}

const RegenerationProfile* FindProfile(const std::vector<RegenerationProfile>& profiles,
                                       const std::string& id, const FieldPath& path,
                                       Problems& problems) {
  const auto found = std::ranges::find(profiles, id, &RegenerationProfile::id);
  if (found != profiles.end()) return &*found;
  problems.Error(path, "there is no regeneration profile {}; {}", Quoted(id),
                 SuggestName(id, NamesOf(profiles, &RegenerationProfile::id)));
  return nullptr;
}

std::vector<Threshold> CompileThresholds(const std::vector<ThresholdConfig>& configs,
                                         const CompiledConfig& compiled, const FieldPath& path,
                                         Problems& problems) {
  std::vector<Threshold> thresholds;
  if (!problems.CheckCount(path, configs.size(), kMaxThresholds)) return thresholds;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [name, attribute, test, modifiers, despawn] = configs[i];
    if (problems.CheckName(path[i] / "name", name) && !names.insert(name).second) {
      problems.Error(path[i] / "name", "an earlier threshold is named {} too; rename one",
                     Quoted(name));
    }
    const auto slot = compiled.attributes.Find(attribute, path[i] / "attribute", problems);
    const std::vector<Modifier> held =
        CompileModifiers(modifiers, compiled, path[i] / "modifiers", problems);
    if (problems.CheckComparison(path[i], test) && slot)
      thresholds.push_back({name, *slot, *test, held, despawn});
  }
  return thresholds;
}

}  // namespace

void Traits::InheritFrom(const Traits& parent) {
  if (!initial) initial = parent.initial;
  if (!profile) profile = parent.profile;
  if (!lod) lod = parent.lod;
  if (!thresholds) thresholds = parent.thresholds;
}

Traits CompileTraits(const EntityConfig& entity, const WorldConfig& config,
                     const CompiledConfig& compiled, const FieldPath& path, Problems& problems) {
  Traits traits;
  if (entity.attributes) {
    traits.initial =
        CompileInitial(*entity.attributes, compiled, path / "attributes.initial", problems);
  }
  if (entity.regeneration) {
    traits.profile = FindProfile(config.regeneration_profiles, entity.regeneration->profile,
                                 path / "regeneration.profile", problems);
  }
  if (entity.simulation_lod) {
    traits.lod = CompileLod(*entity.simulation_lod, path / "simulation_lod", problems);
  }
  if (!entity.thresholds.empty()) {
    traits.thresholds =
        CompileThresholds(entity.thresholds, compiled, path / "thresholds", problems);
  }
  return traits;
}

}  // namespace tickwell
