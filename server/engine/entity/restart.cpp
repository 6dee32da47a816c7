#include "engine/entity/restart.h"

#include <cstddef>

namespace tickwell {
namespace {

void Fold(std::span<const Modifier> modifiers, Slot target, double strength, Modification& total) {
  for (const Modifier& modifier : modifiers) {
    if (modifier.target != target) continue;
    total.scale *= modifier.rate_scale;
    total.bonus += modifier.rate_bonus * strength;
    total.suspends = total.suspends || modifier.suspend;
  }
}

}  // namespace

// The order of the holders is part of the result.
Modification ModificationOf(const MutableEntity& entity, const Rule& rule, ThresholdSet truths) {
  Modification total;
  for (std::size_t i = 0; i < entity.kind.thresholds.size(); ++i) {
    if (truths[i]) Fold(entity.kind.thresholds[i].modifiers, rule.target, 1, total);
  }
  for (const ActiveEffect& active : entity.active_effects()) {
    Fold(active.effect->modifiers, rule.target, active.strength, total);
  }
  return total;
}

void EndRuns(const MutableEntity& entity, RuleSet rules) {
  const EntityView state = entity.view();
  for (std::size_t i = 0; i < entity.kind.rules.size(); ++i) {
    const Rule& rule = entity.kind.rules[i];
    if (!rules[i] || !rule.anchor_column) continue;
    const double value = state.Value(rule.target);
    entity.row.set_time(*rule.anchor_column, entity.updated_at - state.Remainder(rule));
    entity.row.attribute(rule.target) = value;
  }
}

void BeginRuns(const MutableEntity& entity, RuleSet rules) {
  rules &= entity.kind.modifiable_rules;
  if (rules.none()) return;
  const ThresholdSet truths = entity.view().Truths();
  for (std::size_t i = 0; i < entity.kind.rules.size(); ++i) {
    if (!rules[i]) continue;
    const Rule& rule = entity.kind.rules[i];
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
  for (const Rule& rule : entity.kind.rules) StopRun(entity, rule);
}

}  // namespace tickwell
