#include "engine/rules/archetype.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/base/buffers.h"

namespace tickwell {
namespace {

void LinkRules(Archetype& kind) {
  const std::size_t slots = kind.initial.size();
  std::erase_if(kind.rules, [&](const Rule& rule) {
    return rule.target >= slots || rule.rate_attribute.value_or(0) >= slots;
  });
  kind.rule_index_by_slot.assign(slots, std::nullopt);
  for (std::size_t i = 0; i < kind.rules.size(); ++i) {
    kind.rule_index_by_slot[kind.rules[i].target] = static_cast<std::uint8_t>(i);
  }
  for (Rule& rule : kind.rules) {
    const Rule* source = rule.rate_attribute ? kind.RuleFor(*rule.rate_attribute) : nullptr;
    rule.chained = source != nullptr;
    rule.follows_source = rule.chained && source < &rule;
  }
  kind.has_chained_rules = std::ranges::any_of(kind.rules, &Rule::chained);
}

RuleSet ModifiableRules(const Archetype& kind) {
  RuleSet rules = RulesModifiedBy(kind, ThresholdSet().set());
  for (const Effect& effect : kind.effects) rules |= RulesModifiedBy(kind, effect.modifiers);
  return rules;
}

}  // namespace

std::vector<Column> Archetype::AllColumns() const {
  std::vector<Column> columns(column_count - kPlaceCells);
  std::iota(columns.begin(), columns.end(), kPlaceCells);
  return columns;
}

std::vector<Column> Archetype::ColumnsToRead(std::span<const Slot> slots) const {
  std::vector<Column> columns;
  if (stamp_column) columns.push_back(*stamp_column);
  for (const Slot slot : has_attributes ? slots : std::span<const Slot>()) {
    columns.push_back(AttributeColumnOf(slot));
    const Rule* rule = RunFor(slot);
    if (rule == nullptr) continue;
    columns.push_back(*rule->anchor_column);
    if (rule->rate_column) columns.push_back(*rule->rate_column);
    for (const auto other : {rule->rate_attribute, rule->bounds.max_attribute}) {
      if (other) columns.push_back(AttributeColumnOf(*other));
    }
  }
  SortAndDropRepeats(columns);
  return columns;
}

RuleSet RulesModifiedBy(const Archetype& kind, std::span<const Modifier> modifiers) {
  RuleSet rules;
  for (const Modifier& modifier : modifiers) rules |= kind.RulesFor(modifier.target);
  return rules;
}

RuleSet RulesModifiedBy(const Archetype& kind, ThresholdSet thresholds) {
  RuleSet rules;
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (thresholds[i]) rules |= RulesModifiedBy(kind, kind.thresholds[i].modifiers);
  }
  return rules;
}

void LayOut(Archetype& kind, std::span<const CompiledEffect> effects, std::span<const Stat> stats) {
  LinkRules(kind);
  kind.effects = effects;
  if (kind.has_attributes) kind.stats = stats;
  kind.has_conditions = std::ranges::any_of(
      effects, [](const CompiledEffect& effect) { return !effect.conditions.empty(); });
  kind.modifiable_rules = ModifiableRules(kind);
  bool watches_a_run = false;
  kind.has_cuts = !effects.empty();
  for (const Threshold& threshold : kind.thresholds) {
    if (kind.RunFor(threshold.attribute) == nullptr) continue;
    watches_a_run = true;
    kind.has_cuts = kind.has_cuts || threshold.Acts();
  }

  kind.column_count = AttributeColumnOf(kind.initial.size() + kind.stats.size());
  const auto columns_if = [&](bool needed, std::size_t count = 1) {
    return needed ? std::optional(std::exchange(kind.column_count, kind.column_count + count))
                  : std::nullopt;
  };
  for (std::size_t i = 0; i < kind.rules.size(); ++i) {
    Rule& rule = kind.rules[i];
    const bool is_modifiable = kind.modifiable_rules[i];
    rule.anchor_column = columns_if(!rule.chained || rule.interval > 0 || is_modifiable);
    rule.rate_column = columns_if(is_modifiable && !rule.chained);
    rule.scale_column = columns_if(is_modifiable && rule.chained, 2);
  }
  kind.stamp_column =
      columns_if(kind.has_chained_rules || (kind.lod && kind.lod->variable_ticking));
  kind.wake_column = columns_if(watches_a_run || kind.has_cuts);
  kind.recheck_column = columns_if(kind.lod.has_value());
}

}  // namespace tickwell
