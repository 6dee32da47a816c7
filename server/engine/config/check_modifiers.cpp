#include "engine/config/check_modifiers.h"

#include <cstddef>
#include <string>

#include "engine/base/names.h"

namespace tickwell {
namespace {

double Seconds(Micros time) { return static_cast<double>(time) / kSecond; }

void CheckThresholds(const CompiledConfig& compiled, const Archetype& kind, Problems& problems) {
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    for (const Modifier& modifier : kind.thresholds[i].modifiers) {
      if (kind.RuleFor(modifier.target) != nullptr || problems.IsFull()) continue;
      problems.Warn((FieldPath("entity_configs")[kind.index] / "thresholds")[i] / "modifiers",
                    "threshold {} modifies {}, but {} has no rule for it, so no rate changes; give "
                    "its profile one, with `constant_rate: 0` if need be",
                    Quoted(kind.thresholds[i].name),
                    Quoted(compiled.attributes.names()[modifier.target]), Quoted(kind.name));
    }
  }
}

// An effect may be meant for some entity configs only, so one rule anywhere is enough.
void CheckEffect(const CompiledConfig& compiled, const Effect& effect, const Modifier& modifier,
                 const FieldPath& path, Problems& problems) {
  const std::string target = Quoted(compiled.attributes.names()[modifier.target]);
  bool has_rule = false;
  for (const Archetype& kind : compiled.archetypes) {
    const Rule* rule = kind.has_attributes ? kind.RuleFor(modifier.target) : nullptr;
    if (rule == nullptr) continue;
    has_rule = true;
    if (!effect.duration || rule->interval == 0 || *effect.duration % rule->interval == 0) continue;
    problems.Warn(path / "duration",
                  "effect {} lasts {}s, which is no multiple of the {}s interval of the rule for "
                  "{} in {}, so its total depends on when it starts; make it one",
                  Quoted(effect.name), Seconds(*effect.duration), Seconds(rule->interval), target,
                  Quoted(kind.name));
    return;
  }
  if (has_rule) return;
  problems.Warn(path / "modifiers",
                "effect {} modifies {}, but no entity config has a rule for it, so no rate "
                "changes; add one, with `constant_rate: 0` if need be",
                Quoted(effect.name), target);
}

}  // namespace

void WarnOfIdleModifiers(const CompiledConfig& compiled, Problems& problems) {
  for (const Archetype& kind : compiled.archetypes) CheckThresholds(compiled, kind, problems);
  for (std::size_t i = 0; i < compiled.effects.size(); ++i) {
    for (const Modifier& modifier : compiled.effects[i].modifiers) {
      CheckEffect(compiled, compiled.effects[i], modifier, FieldPath("effects")[i], problems);
    }
  }
}

}  // namespace tickwell
