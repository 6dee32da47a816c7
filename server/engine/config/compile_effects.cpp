#include "engine/config/compile_effects.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>

#include "engine/base/names.h"
#include "engine/limits.h"

namespace tickwell {

std::vector<Modifier> CompileModifiers(const std::vector<ModifierConfig>& configs,
                                       const CompiledConfig& compiled, const FieldPath& path,
                                       Problems& problems) {
  std::vector<Modifier> modifiers;
  if (!problems.CheckCount(path, configs.size(), kMaxAttributes)) return modifiers;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [target, rate_scale, rate_bonus, suspend] = configs[i];
    problems.CheckNumber(path[i] / "rate_scale", rate_scale);
    problems.CheckNumber(path[i] / "rate_bonus", rate_bonus);
    const auto slot = compiled.attributes.Find(target, path[i] / "target", problems);
    if (!slot) continue;
    if (std::ranges::count(modifiers, *slot, &Modifier::target) > 0) {
      problems.Error(path[i] / "target",
                     "an earlier modifier targets {} too; merge the two into one", Quoted(target));
    }
    modifiers.push_back({*slot, rate_scale, rate_bonus, suspend});
  }
  return modifiers;
}

std::vector<Effect> CompileEffects(const std::vector<EffectConfig>& configs,
                                   const CompiledConfig& compiled, Problems& problems) {
  std::vector<Effect> effects;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [name, duration, max_strength, modifiers] = configs[i];
    const FieldPath path = FieldPath("effects")[i];
    if (problems.CheckName(path / "name", name) && !names.insert(name).second) {
      problems.Error(path / "name", "an earlier effect is named {} too; rename one", Quoted(name));
    }
    if (duration) problems.CheckPositiveDuration(path / "duration", *duration);
    if (max_strength) problems.CheckPositive(path / "max_strength", *max_strength);
    effects.push_back({name, duration, max_strength,
                       CompileModifiers(modifiers, compiled, path / "modifiers", problems)});
  }
  return effects;
}

}  // namespace tickwell
