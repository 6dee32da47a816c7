#include "engine/regeneration/restart.h"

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

RuleSet RulesModifiedBy(const EntityTemplate& kind, std::span<const Modifier> modifiers) {
  RuleSet rules;
  if (!kind.has_attributes) return rules;
  for (const Modifier& modifier : modifiers) {
    if (const auto index = kind.rule_index_by_slot[modifier.target]) rules.set(*index);
  }
  return rules;
}

RuleSet RulesModifiedBy(const EntityTemplate& kind, ThresholdSet thresholds) {
  RuleSet rules;
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (thresholds[i]) rules |= RulesModifiedBy(kind, kind.thresholds[i].modifiers);
  }
  return rules;
}

// The order of the holders is part of the result.
Modification ModificationOf(const Subject& subject, const Rule& rule, ThresholdSet truths) {
  Modification total;
  for (std::size_t i = 0; i < subject.kind.thresholds.size(); ++i) {
    if (truths[i]) Fold(subject.kind.thresholds[i].modifiers, rule.target, 1, total);
  }
  for (const ActiveEffect& active : subject.active_effects()) {
    Fold(active.effect->modifiers, rule.target, active.strength, total);
  }
  return total;
}

void EndRuns(const Subject& subject, RuleSet rules) {
  const EntityState state = subject.state();
  for (std::size_t i = 0; i < subject.kind.rules.size(); ++i) {
    const Rule& rule = subject.kind.rules[i];
    if (!rules[i] || !rule.anchor_column) continue;
    const double value = state.Value(rule.target);
    subject.row.set_time(*rule.anchor_column, subject.updated_at - state.Remainder(rule));
    subject.row.attribute(rule.target) = value;
  }
}

void BeginRuns(const Subject& subject, RuleSet rules) {
  rules &= subject.kind.modifiable_rules;
  if (rules.none()) return;
  const ThresholdSet truths = subject.state().Truths();
  for (std::size_t i = 0; i < subject.kind.rules.size(); ++i) {
    if (!rules[i]) continue;
    const Rule& rule = subject.kind.rules[i];
    const Modification modification = ModificationOf(subject, rule, truths);
    if (rule.rate_column) {
      subject.row[*rule.rate_column] =
          WithoutNegativeZero(Usable(modification.Of(BaseRate(rule, subject.row))));
    } else {
      subject.row[*rule.scale_column] = modification.scale;
      subject.row[*rule.scale_column + 1] = modification.bonus;
    }
    if (modification.suspends) StopRun(subject, rule);
  }
}

void StopAllRuns(const Subject& subject) {
  EndRuns(subject, RuleSet().set());
  for (const Rule& rule : subject.kind.rules) StopRun(subject, rule);
}

}  // namespace tickwell
