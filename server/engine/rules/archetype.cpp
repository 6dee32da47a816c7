#include "engine/rules/archetype.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "common/buffers.h"

namespace tickwell {
namespace {

void LinkRules(Archetype& archetype) {
  const std::size_t slots = archetype.initial.size();
  std::erase_if(archetype.rules, [&](const Rule& rule) {
    return rule.target >= slots || rule.rate_attribute.value_or(0) >= slots;
  });
  archetype.rule_index_by_slot.assign(slots, std::nullopt);
  for (std::size_t i = 0; i < archetype.rules.size(); ++i) {
    archetype.rule_index_by_slot[archetype.rules[i].target] = static_cast<std::uint8_t>(i);
  }
  for (Rule& rule : archetype.rules) {
    const Rule* source = rule.rate_attribute ? archetype.RuleFor(*rule.rate_attribute) : nullptr;
    rule.chained = source != nullptr;
    rule.follows_source = rule.chained && source < &rule;
  }
  archetype.has_chained_rules = std::ranges::any_of(archetype.rules, &Rule::chained);
}

RuleSet ModifiableRules(const Archetype& archetype) {
  RuleSet rules = RulesModifiedBy(archetype, ThresholdSet().set());
  for (const Effect& effect : archetype.effects)
    rules |= RulesModifiedBy(archetype, effect.modifiers);
  return rules;
}

// Visits each test that switches modifiers on and off, with those modifiers.
template <typename Visit>
void ForEachSwitch(const Archetype& archetype, const Visit& visit) {
  for (const Threshold& threshold : archetype.thresholds) {
    if (!threshold.modifiers.empty()) visit(threshold, threshold.modifiers);
  }
  for (const Effect& effect : archetype.effects) {
    for (const Condition& condition : effect.conditions) {
      if (!condition.effect) visit(condition, effect.modifiers);
    }
  }
}

// A run moves one way only, so a test flips again and again only in a loop of rules, each of which
// sways the rate of the next.
bool CanOscillate(const Archetype& archetype) {
  std::array<RuleSet, kMaxRules> sways{};
  const auto add = [&](Slot cause, RuleSet effects) {
    const Rule* rule = archetype.RuleFor(cause);
    // Without an interval, a rule that reverses itself rests.
    if (rule != nullptr && rule->interval == 0) effects &= ~archetype.RulesFor(cause);
    if (rule != nullptr) sways[*archetype.rule_index_by_slot[cause]] |= effects;
  };
  ForEachSwitch(archetype, [&](const auto& test, std::span<const Modifier> modifiers) {
    add(test.attribute, RulesModifiedBy(archetype, modifiers));
  });
  if (sways == decltype(sways){}) return false;
  for (const Rule& rule : archetype.rules) {
    if (rule.chained) add(*rule.rate_attribute, archetype.RulesFor(rule.target));
  }
  for (std::size_t via = 0; via < kMaxRules; ++via) {
    if (sways[via][via]) return true;
    for (RuleSet& swayed : sways) swayed |= swayed[via] ? sways[via] : RuleSet();
  }
  return false;
}

// A threshold's actions can undo its flip, and a rule can then bring that about again.
bool ActsOnARun(const Archetype& archetype) {
  return std::ranges::any_of(archetype.thresholds, [&](const Threshold& threshold) {
    return threshold.HasActions() && archetype.RunFor(threshold.attribute) != nullptr;
  });
}

void NoteActions(Archetype& archetype) {
  archetype.ForEachAction([&](const Action& action) {
    archetype.has_actions = true;
    if (action.chance) archetype.rolls = true;
  });
  for (const Threshold& threshold : archetype.thresholds) {
    if (!threshold.HasActions()) continue;
    const Rule* rule = archetype.RuleFor(threshold.attribute);
    archetype.has_threshold_actions = true;
    if (rule != nullptr && rule->chained) archetype.acts_on_chained = true;
    if (threshold.LeadsToAura()) archetype.is_always_prompt = true;
  }
}

// The weights are measured nanoseconds.
void EstimateCosts(Archetype& archetype) {
  constexpr double kFewPulses = 16;
  constexpr std::size_t kFewInstances = 64;
  std::size_t conditions = 0;
  std::size_t amounts = 0;
  double pulses_in_micro = 0;
  archetype.can_oscillate =
      !archetype.rules.empty() && (CanOscillate(archetype) || ActsOnARun(archetype));
  if (archetype.can_oscillate) archetype.max_quick_span = 0;
  archetype.ForEachAction([&](const Action& action) {
    for (const EffectToApply& applied : action.apply_effects) {
      archetype.can_oscillate = true;
      if (applied.duration) pulses_in_micro += 1 / static_cast<double>(*applied.duration);
    }
  });
  for (const Effect& effect : archetype.effects) {
    conditions = std::max(conditions, effect.conditions.size());
    amounts = std::max(amounts, effect.add.size());
    if (effect.every)
      pulses_in_micro +=
          static_cast<double>(effect.max_instances) / static_cast<double>(*effect.every);
    if (effect.max_instances > kFewInstances) archetype.max_quick_span = 0;
  }
  if (pulses_in_micro > 0 && archetype.max_quick_span > 0)
    archetype.max_quick_span =
        static_cast<Micros>(std::min<double>(kFewPulses / pulses_in_micro, kMaxTime));
  archetype.cost_of_check =
      20 + 10 * archetype.rules.size() + 20 * archetype.thresholds.size() + 4 * amounts;
  archetype.cost_of_instance = 3 + 8 * conditions;
}

}  // namespace

bool Threshold::LeadsToAura() const {
  bool leads = false;
  ForEachAction([&](const Action& action) {
    for (const EffectToApply& applied : action.apply_effects)
      leads |= applied.effect->leads_to_aura;
  });
  return leads;
}

void Archetype::SetSemantics(const Semantics& chosen) {
  semantics = chosen;
  for (Rule& rule : rules) rule.tidy_below = rule.chained ? 0 : semantics.tidy_below;
}

std::vector<Column> Archetype::AllColumns() const {
  std::vector<Column> columns(column_count);
  std::iota(columns.begin(), columns.end(), 0);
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

RuleSet RulesModifiedBy(const Archetype& archetype, std::span<const Modifier> modifiers) {
  RuleSet rules;
  for (const Modifier& modifier : modifiers) rules |= archetype.RulesFor(modifier.target);
  return rules;
}

RuleSet RulesModifiedBy(const Archetype& archetype, ThresholdSet thresholds) {
  RuleSet rules;
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
    if (thresholds[i]) rules |= RulesModifiedBy(archetype, archetype.thresholds[i].modifiers);
  }
  return rules;
}

void LayOut(Archetype& archetype, std::span<const Effect> effects,
            const AttributeCatalog& attributes) {
  LinkRules(archetype);
  archetype.effects = effects;
  if (archetype.has_attributes) {
    archetype.stats = attributes.stats();
    archetype.ratios = attributes.ratios();
  }
  archetype.has_auras = std::ranges::any_of(effects, &Effect::is_granted);
  NoteActions(archetype);
  archetype.has_conditions =
      std::ranges::any_of(effects, [](const Effect& effect) { return !effect.conditions.empty(); });
  archetype.modifiable_rules = ModifiableRules(archetype);
  archetype.has_threshold_modifiers = RulesModifiedBy(archetype, ThresholdSet().set()).any();
  archetype.SetSemantics({});
  ForEachSwitch(archetype, [&](const auto& test, const auto& /*modifiers*/) {
    archetype.has_moving_limits =
        archetype.has_moving_limits || (test.of && !archetype.rules.empty());
  });
  EstimateCosts(archetype);
  bool watches_a_run = false;
  archetype.has_cuts = !effects.empty() || archetype.movement;
  for (const Threshold& threshold : archetype.thresholds) {
    if (archetype.RunFor(threshold.attribute) == nullptr) continue;
    watches_a_run = true;
    archetype.has_cuts = archetype.has_cuts || threshold.Cuts();
  }

  archetype.column_count = AttributeColumnOf(archetype.initial.size() + archetype.stats.size());
  const auto columns_if = [&](bool needed, std::size_t count = 1) {
    return needed ? std::optional(
                        std::exchange(archetype.column_count, archetype.column_count + count))
                  : std::nullopt;
  };
  for (std::size_t i = 0; i < archetype.rules.size(); ++i) {
    Rule& rule = archetype.rules[i];
    const bool is_modifiable = archetype.modifiable_rules[i];
    rule.anchor_column = columns_if(!rule.chained || rule.interval > 0 || is_modifiable);
    rule.rate_column = columns_if(is_modifiable && !rule.chained);
    rule.scale_column = columns_if(is_modifiable && rule.chained, 2);
  }
  const bool can_lag = archetype.lod && archetype.lod->variable_ticking;
  archetype.stamp_column =
      columns_if(archetype.has_chained_rules || can_lag || archetype.has_auras);
  archetype.wake_column = columns_if(watches_a_run || archetype.has_cuts);
  archetype.cut_column = columns_if((can_lag && archetype.movement) || archetype.has_auras);
}

// A layer culls by its widest reach, which would cost a much narrower archetype many rechecks.
void AssignLayers(std::span<Archetype> archetypes) {
  constexpr double kMaxRatioOfReaches = 8;
  std::vector<Archetype*> with_lod;
  for (Archetype& archetype : archetypes) {
    archetype.layer = archetype.index;
    if (archetype.lod) with_lod.push_back(&archetype);
  }
  const auto reach_of = [](const Archetype* archetype) { return archetype->lod->WidestReach(); };
  std::ranges::stable_sort(with_lod, std::greater(), reach_of);
  const Archetype* widest = nullptr;
  for (Archetype* archetype : with_lod) {
    if (widest == nullptr || reach_of(widest) > kMaxRatioOfReaches * reach_of(archetype))
      widest = archetype;
    archetype->layer = widest->index;
  }
}

}  // namespace tickwell
