// Warnings about configs that are valid, but will not do what their author expects.
#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/config/compile.h"
#include "engine/entity/entity_view.h"
#include "engine/types.h"

namespace tickwell {
namespace {

double Seconds(Micros time) { return static_cast<double>(time) / kSecond; }

// Maximums, stats and the `of` of tests.
SlotSet SlotsThatNoRuleMayTarget(const CompiledConfig& compiled) {
  SlotSet slots;
  const auto add = [&](std::optional<Slot> slot) {
    if (slot) slots.set(*slot);
  };
  for (Slot slot = 0; slot < compiled.attributes.size(); ++slot)
    add(compiled.attributes[slot].bounds.max_attribute);
  for (const Stat& stat : compiled.attributes.stats()) add(stat.slot);
  for (const Effect& effect : compiled.effects) {
    for (const Condition& condition : effect.conditions) add(condition.of);
  }
  for (const Archetype& archetype : compiled.archetypes) {
    for (const Threshold& threshold : archetype.thresholds) add(threshold.of);
  }
  return slots;
}

// The advice for a rate modifier on an attribute that no rule may target.
const char* AdviceWithoutRule(const Attribute& target, bool can_modify_values) {
  if (target.bounds.max_attribute) return "no rule may target it, so remove the modifier";
  return can_modify_values
             ? "no rule may target it, so change its value with `value_bonus` or `value_percent`"
             : "no rule may target it, so remove the modifier, and give a `value_bonus` to an "
               "effect that tests no attribute";
}

void CheckThresholds(const CompiledConfig& compiled, const Archetype& archetype,
                     const SlotSet& ruleless, Problems& problems) {
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
    for (const Modifier& modifier : archetype.thresholds[i].modifiers) {
      if (archetype.RuleFor(modifier.target) != nullptr || problems.IsFull()) continue;
      AddWarning(
          problems, (FieldPath("entity_configs")[archetype.index] / "thresholds")[i] / "modifiers",
          "threshold {} modifies {}, but {} has no rule for it, so no rate changes; {}",
          Quoted(archetype.thresholds[i].name),
          Quoted(compiled.attributes.names()[modifier.target]), Quoted(archetype.name),
          ruleless[modifier.target] ? AdviceWithoutRule(compiled.attributes[modifier.target], false)
                                    : "give its profile one, with `constant_rate: 0` if need be");
    }
  }
}

// An effect may be meant for some entity configs only, so one rule anywhere is enough.
void CheckEffect(const CompiledConfig& compiled, const Effect& effect, const Modifier& modifier,
                 const SlotSet& ruleless, const FieldPath& path, Problems& problems) {
  const std::string target = Quoted(compiled.attributes.names()[modifier.target]);
  bool has_rule = false;
  for (const Archetype& archetype : compiled.archetypes) {
    const Rule* rule = archetype.has_attributes ? archetype.RuleFor(modifier.target) : nullptr;
    if (rule == nullptr) continue;
    has_rule = true;
    if (!effect.duration || rule->interval == 0 || *effect.duration % rule->interval == 0) continue;
    AddWarning(problems, path / "duration",
               "effect {} lasts {}s, which is no multiple of the {}s interval of the rule for "
               "{} in {}, so its total depends on when it starts; make it one",
               Quoted(effect.name), Seconds(*effect.duration), Seconds(rule->interval), target,
               Quoted(archetype.name));
    return;
  }
  if (has_rule) return;
  AddWarning(problems, path / "modifiers",
             "effect {} modifies {}, but no entity config has a rule for it, so no rate "
             "changes; {}",
             Quoted(effect.name), target,
             ruleless[modifier.target] ? AdviceWithoutRule(compiled.attributes[modifier.target],
                                                           !AnyTestsAnAttribute(effect.conditions))
                                       : "add one, with `constant_rate: 0` if need be");
}

// A threshold or a condition on the target of a rule that is not chained, with the modifiers that
// it switches on and off.
struct Switch {
  const Rule* tested = nullptr;
  std::span<const Modifier> modifiers;
  const Threshold* threshold = nullptr;
  const Effect* effect = nullptr;
};

std::vector<Switch> SwitchesOf(const Archetype& archetype) {
  std::vector<Switch> switches;
  switches.reserve(archetype.thresholds.size());
  for (const Threshold& threshold : archetype.thresholds)
    switches.push_back({archetype.RunFor(threshold.attribute), threshold.modifiers, &threshold});
  for (const Effect& effect : archetype.effects) {
    for (const Condition& condition : effect.conditions) {
      if (!condition.effect)
        switches.push_back(
            {archetype.RunFor(condition.attribute), effect.modifiers, nullptr, &effect});
    }
  }
  std::erase_if(switches, [](const Switch& one) { return one.tested == nullptr; });
  return switches;
}

class FeedbackCheck {
 public:
  FeedbackCheck(const CompiledConfig& compiled, const Archetype& archetype)
      : names_(compiled.attributes.names()),
        archetype_(archetype),
        switches_(SwitchesOf(archetype)) {
    for (const Switch& one : switches_) reversed_by_[IndexOf(*one.tested)] |= RulesReversedBy(one);
  }

  // One warning for each entity config is enough to point the way.
  void Warn(Problems& problems) const {
    for (const Switch& one : switches_) {
      if (WarnOfChatter(one, problems) || WarnOfConversion(one, problems)) return;
    }
  }

 private:
  std::size_t IndexOf(const Rule& rule) const {
    return *archetype_.rule_index_by_slot[rule.target];
  }

  RuleSet RulesReversedBy(const Switch& one) const {
    RuleSet reversed;
    for (const Modifier& modifier : one.modifiers) {
      const Rule* rule = archetype_.RunFor(modifier.target);
      if (rule == nullptr || modifier.suspend) continue;
      const double base =
          BaseRate(*rule, rule->rate_attribute ? archetype_.initial[*rule->rate_attribute] : 0);
      const double modified =
          base * modifier.rate_scale + modifier.rate_bonus * rule->SecondsPerUnit();
      reversed[IndexOf(*rule)] = base * modified < 0;
    }
    return reversed;
  }

  // Whether reversing these rules leads, through other switches, to reversing `goal`.
  bool LeadsTo(RuleSet reversed, std::size_t goal) const {
    reversed.reset(goal);
    for (std::size_t round = 0; round < kMaxRules; ++round) {
      for (std::size_t i = 0; i < kMaxRules; ++i) {
        if (reversed[i]) reversed |= reversed_by_[i];
      }
    }
    return reversed[goal];
  }

  bool WarnOfChatter(const Switch& one, Problems& problems) const {
    const RuleSet reversed = RulesReversedBy(one);
    const std::size_t tested = IndexOf(*one.tested);
    // A rule without an interval would rest instead.
    const bool reverses_itself = reversed[tested] && one.tested->interval > 0;
    if (!reverses_itself && !LeadsTo(reversed, tested)) return false;
    AddWarning(problems, PathOf(one),
               "in {}, {} keeps reversing {}, so it flips for ever, and over {} flips a second "
               "run into the cut limit and are not exact; use a pulse instead: an effect with "
               "`every`, `add` and `while`",
               Quoted(archetype_.name), NameOf(one), Quoted(names_[one.tested->target]), kFreeCuts);
    return true;
  }

  bool WarnOfConversion(const Switch& one, Problems& problems) const {
    const auto other = std::ranges::find_if(one.modifiers, [&](const Modifier& modifier) {
      return modifier.target != one.tested->target &&
             archetype_.RuleFor(modifier.target) != nullptr;
    });
    if (!RulesReversedBy(one)[IndexOf(*one.tested)] || other == one.modifiers.end()) return false;
    AddWarning(problems, PathOf(one),
               "in {}, {} brings {} to rest while {} goes on or stalls, so one does not turn "
               "into the other in proportion; use a pulse instead: an effect with `every`, "
               "`add` and `while`",
               Quoted(archetype_.name), NameOf(one), Quoted(names_[one.tested->target]),
               Quoted(names_[other->target]));
    return true;
  }

  static std::string NameOf(const Switch& one) {
    return one.effect != nullptr ? "effect " + Quoted(one.effect->name)
                                 : "threshold " + Quoted(one.threshold->name);
  }

  FieldPath PathOf(const Switch& one) const {
    if (one.effect != nullptr) return FieldPath("effects")[one.effect->index] / "modifiers";
    const auto index = static_cast<std::size_t>(one.threshold - archetype_.thresholds.data());
    return (FieldPath("entity_configs")[archetype_.index] / "thresholds")[index] / "modifiers";
  }

  const std::vector<std::string>& names_;
  const Archetype& archetype_;
  std::vector<Switch> switches_;
  // For each rule, the rules that a test of its target can reverse.
  std::array<RuleSet, kMaxRules> reversed_by_;
};

}  // namespace

void WarnOfIdleModifiers(const CompiledConfig& compiled, Problems& problems) {
  const SlotSet ruleless = SlotsThatNoRuleMayTarget(compiled);
  for (const Archetype& archetype : compiled.archetypes)
    CheckThresholds(compiled, archetype, ruleless, problems);
  for (std::size_t i = 0; i < compiled.effects.size(); ++i) {
    for (const Modifier& modifier : compiled.effects[i].modifiers) {
      CheckEffect(compiled, compiled.effects[i], modifier, ruleless, FieldPath("effects")[i],
                  problems);
    }
  }
}

void WarnOfFeedback(const CompiledConfig& compiled, Problems& problems) {
  for (const Archetype& archetype : compiled.archetypes) {
    if (!archetype.rules.empty()) FeedbackCheck(compiled, archetype).Warn(problems);
  }
}

}  // namespace tickwell
