#include "engine/entity_template.h"

#include <algorithm>

namespace tickwell {
namespace {

void LinkRules(EntityTemplate& kind) {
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

}  // namespace

void LayOut(EntityTemplate& kind) {
  LinkRules(kind);

  kind.column_count = AttributeColumnOf(kind.initial.size());
  const auto column_if = [&](bool needed) {
    return needed ? std::optional(kind.column_count++) : std::nullopt;
  };
  for (Rule& rule : kind.rules) rule.anchor_column = column_if(!rule.chained || rule.interval > 0);
  kind.stamp_column = column_if(kind.has_chained_rules || (kind.lod && kind.lod->variable_ticking));
  kind.wake_column =
      column_if(std::ranges::any_of(kind.thresholds, [&](const Threshold& threshold) {
        return kind.RunFor(threshold.attribute) != nullptr;
      }));
}

}  // namespace tickwell
