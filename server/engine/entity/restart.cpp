#include "engine/entity/restart.h"

#include <cstddef>

namespace tickwell {

void Modification::Add(std::span<const Modifier> modifiers, Slot target, double strength) {
  for (const Modifier& modifier : modifiers) {
    if (modifier.target != target) continue;
    scale *= modifier.rate_scale;
    bonus += modifier.rate_bonus * strength;
    suspends = suspends || modifier.suspend;
  }
}

// The order of the holders is part of the result.
Modification ModificationOf(const MutableEntity& entity, const Rule& rule, ThresholdSet truths) {
  Modification total;
  for (std::size_t i = 0; i < entity.archetype.thresholds.size(); ++i) {
    if (truths[i]) total.Add(entity.archetype.thresholds[i].modifiers, rule.target, 1);
  }
  for (const Instance& instance : entity.instances()) {
    if (instance.is_awake)
      total.Add(entity.EffectOf(instance).modifiers, rule.target, instance.strength);
  }
  total.bonus *= rule.SecondsPerUnit();
  return total;
}

[[gnu::flatten]] void EndRuns(const MutableEntity& entity, RuleSet rules) {
  const EntityView state = entity.view();
  for (std::size_t i = 0; i < entity.archetype.rules.size(); ++i) {
    const Rule& rule = entity.archetype.rules[i];
    if (!rules[i] || !rule.anchor_column) continue;
    entity.BeforeChange(rule.target);
    const Run run = state.PresentRun(rule);
    entity.row.set_time(*rule.anchor_column,
                        entity.updated_at - run.RemainderAt(entity.updated_at));
    if (!rule.chained) entity.row.attribute(rule.target) = run.ValueAt(entity.updated_at);
  }
}

void BeginRuns(const MutableEntity& entity, RuleSet rules) {
  rules &= entity.archetype.modifiable_rules;
  if (rules.none()) return;
  const ThresholdSet truths =
      entity.archetype.has_threshold_modifiers ? entity.view().Truths() : ThresholdSet();
  for (std::size_t i = 0; i < entity.archetype.rules.size(); ++i) {
    if (!rules[i]) continue;
    const Rule& rule = entity.archetype.rules[i];
    const Modification modification = ModificationOf(entity, rule, truths);
    if (rule.rate_column) {
      entity.row[*rule.rate_column] =
          WithoutNegativeZero(Usable(modification.Of(BaseRate(rule, entity.row))));
    } else {
      entity.row[*rule.scale_column] = modification.scale;
      entity.row[*rule.scale_column + 1] = modification.bonus;
    }
    if (modification.suspends) StopRun(entity, rule);
  }
}

void StopAllRuns(const MutableEntity& entity) {
  EndRuns(entity, RuleSet().set());
  for (const Rule& rule : entity.archetype.rules) StopRun(entity, rule);
}

}  // namespace tickwell
