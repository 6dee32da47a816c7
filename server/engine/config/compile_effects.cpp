// Effects, and the modifiers that they and thresholds hold.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "common/buffers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/config/compile.h"
#include "engine/plans/request_checks.h"
#include "engine/types.h"

namespace tickwell {
namespace {

void CheckNumbers(const ModifierConfig& config, const FieldPath& path, Problems& problems) {
  CheckNumber(problems, path / "rate_scale", config.rate_scale);
  CheckNumber(problems, path / "rate_bonus", config.rate_bonus);
  CheckNumber(problems, path / "value_bonus", config.value_bonus.value_or(0));
  CheckNumber(problems, path / "value_percent", config.value_percent.value_or(0));
  CheckNotNegative(problems, path / "value_scale", config.value_scale.value_or(1));
}

const char* FieldOfValue(const ModifierConfig& config) {
  if (config.value_bonus) return "value_bonus";
  return config.value_percent ? "value_percent" : "value_scale";
}

// Returns whether the target can be a stat.
bool CheckValueModifier(const ModifierConfig& config, const Attribute& target,
                        const char* value_fault, const FieldPath& path, Problems& problems) {
  const FieldPath field = path / FieldOfValue(config);
  if (target.is_rule_target) {
    AddError(problems, field,
             "{} is a rule's target, so its value cannot be modified; change its rate with "
             "`rate_bonus` instead",
             Quoted(config.target));
  } else if (target.bounds.max_attribute) {
    AddError(problems, field,
             "{} has a `max_attribute`, so its value cannot be modified; target that "
             "maximum instead",
             Quoted(config.target));
  } else if (value_fault != nullptr) {
    AddError(problems, field, "{}", value_fault);
  } else if (config.rate_scale != 1 || config.rate_bonus != 0 || config.suspend) {
    AddError(problems, field,
             "a modifier changes a value or a rate, and {} has no rate; remove "
             "`rate_scale`, `rate_bonus` and `suspend`",
             Quoted(config.target));
  } else {
    return true;
  }
  return false;
}

constexpr std::size_t kDefaultMaxInstances = 16;

void CheckStacking(const EffectConfig& config, const FieldPath& path, Problems& problems) {
  if (config.max_strength && config.stacking != Stacking::kMerge) {
    AddError(problems, path / "max_strength",
             "only `stacking: merge` adds strengths up; remove `max_strength`, and bound the "
             "stack with `max_instances`");
  }
  if (config.stacking == Stacking::kQueue && !config.duration) {
    AddError(problems, path / "stacking",
             "an instance in a queue must end for the next to begin; add a `duration`");
  }
  if (!config.max_instances) return;
  if (config.stacking == Stacking::kMerge && *config.max_instances > 1) {
    AddWarning(problems, path / "max_instances",
               "has no effect, as `stacking: merge` keeps one instance; remove it");
  } else if (*config.max_instances == 0) {
    AddError(problems, path / "max_instances", "is 0; use 1 or more, or leave it out");
  } else if (*config.max_instances > kMaxInstancesOfEffect) {
    AddPastLimit(problems, path / "max_instances",
                 fmt::format("{} is past the limit of {}; use fewer", *config.max_instances,
                             kMaxInstancesOfEffect));
  }
}

void CheckPulses(const EffectConfig& config, const FieldPath& path, Problems& problems) {
  if (!config.every) {
    if (!config.add.empty() || !config.on_pulse.empty())
      AddError(problems, path / (config.add.empty() ? "on_pulse" : "add"),
               "has no period; say how often with `every`, such as `every: 3s`");
    if (config.keep_progress)
      AddWarning(problems, path / "keep_progress", "has no effect without `every`; remove it");
    return;
  }
  if (config.add.empty() && config.on_pulse.empty())
    AddError(problems, path / "every",
             "a pulse has nothing to do; give it an `add` or an `on_pulse`, or remove `every`");
  CheckPeriod(problems, path / "every", *config.every);
  if (config.duration && *config.duration < *config.every && config.stacking != Stacking::kQueue) {
    AddWarning(problems, path / "every",
               "is longer than the `duration`, so one cast never pulses; shorten it");
  }
}

// All that does not depend on other effects.
Effect DeclareEffect(const EffectConfig& config, const AttributeCatalog& attributes,
                     const FieldPath& path, Problems& problems) {
  if (config.duration) CheckPositiveDuration(problems, path / "duration", *config.duration);
  if (config.max_strength) CheckPositive(problems, path / "max_strength", *config.max_strength);
  CheckStacking(config, path, problems);
  CheckPulses(config, path, problems);
  const char* value_fault =
      std::ranges::all_of(config.conditions, &std::string::empty, &AttributeTest::attribute)
          ? nullptr
          : "an effect whose `while` tests an attribute cannot modify a value; use only "
            "`has_effect` and `lacks_effect`, or move this modifier to an effect of its own";
  auto [of_rates, of_values] =
      CompileModifiers(config.modifiers, attributes, value_fault, path / "modifiers", problems);
  Effect effect{Name::Intern(config.name), config.duration, config.max_strength,
                std::move(of_rates), config.every};
  effect.stacking = config.stacking;
  if (config.stacking != Stacking::kMerge)
    effect.max_instances = config.max_instances.value_or(kDefaultMaxInstances);
  effect.keep_progress = config.keep_progress && config.every;
  effect.value_modifiers = std::move(of_values);
  effect.pauses_offline = config.pause_offline;
  return effect;
}

SlotSet StatsOf(const Effect& effect) {
  SlotSet stats;
  for (const ValueModifier& modifier : effect.value_modifiers) stats.set(modifier.target);
  return stats;
}

void CompilePulse(const std::vector<PulseAmountConfig>& configs, const AttributeCatalog& attributes,
                  const FieldPath& path, Effect& effect, Problems& problems) {
  SlotSet slots;
  effect.add = CompileAmounts(configs, attributes, path, slots, problems);
  effect.pulse_slots = attributes.Written(slots);
  for (std::size_t i = 0; i < configs.size() && !problems.IsFull(); ++i) {
    if (configs[i].amount == 0)
      AddWarning(problems, path[i] / "amount", "is 0 or missing; say how much to add");
  }
}

std::vector<Slot> SlotsReadBy(const Effect& effect) {
  std::vector<Slot> slots;
  for (const Amount& entry : effect.add) {
    slots.push_back(entry.attribute);
    if (entry.of) slots.push_back(*entry.of);
  }
  for (const Condition& condition : effect.conditions) {
    if (!condition.effect) slots.push_back(condition.attribute);
    if (condition.of) slots.push_back(*condition.of);
  }
  SortAndDropRepeats(slots);
  return slots;
}

void CheckCondition(const Condition& test, const Effect& effect, const AttributeCatalog& attributes,
                    const FieldPath& path, Problems& problems) {
  if (test.effect == effect.index && !test.wants_effect) {
    AddWarning(problems, path / "lacks_effect",
               "names the effect itself, so it is never awake; to refuse a second cast, give the "
               "cast a `require` instead");
  }
  if (!test.effect && !test.test.IsOrdering() && attributes[test.attribute].is_rule_target) {
    AddError(problems, path / NameOf(test.test.relation),
             "{} is a rule's target, so it may pass the value without ever being at it; use "
             "`at_least` or `at_most`",
             Quoted(attributes.names()[test.attribute]));
  }
}

void LinkEffect(const EffectConfig& config, const CompiledConfig& compiled, const FieldPath& path,
                Effect& effect, Problems& problems) {
  if (CheckCount(problems, path / "while", config.conditions.size(), kMaxConditions))
    effect.conditions = ResolveTests(compiled, config.conditions, path / "while", problems);
  for (std::size_t i = 0; i < effect.conditions.size(); ++i)
    CheckCondition(effect.conditions[i], effect, compiled.attributes, (path / "while")[i],
                   problems);
  CompilePulse(config.add, compiled.attributes, path / "add", effect, problems);
  effect.on_pulse = CompileActions(config.on_pulse, compiled, path / "on_pulse", problems);
  effect.on_end = CompileActions(config.on_end, compiled, path / "on_end", problems);
  effect.slots_read = SlotsReadBy(effect);
}

void MarkStatSlots(std::vector<Effect>& effects, const AttributeCatalog& attributes) {
  for (Effect& effect : effects) {
    if (effect.value_modifiers.empty()) continue;
    const SlotSet slots = attributes.Written(StatsOf(effect)).slots;
    effect.stat_slots |= slots;
    for (const Condition& test : effect.conditions) {
      if (test.effect) effects[*test.effect].stat_slots |= slots;
    }
  }
  for (Effect& effect : effects) effect.changes_stats = effect.stat_slots.any();
}

void CheckInstancesFit(const std::vector<Effect>& effects, Problems& problems) {
  std::size_t most = 0;
  for (const Effect& effect : effects)
    most += std::min(effect.max_instances, kMaxInstancesOfEffect);
  if (most <= kMaxInstances) return;
  AddPastLimit(problems, FieldPath("effects"),
               fmt::format("one entity could hold {} instances, past the limit of {}; lower "
                           "some `max_instances`",
                           most, kMaxInstances));
}

}  // namespace

Modifiers CompileModifiers(const std::vector<ModifierConfig>& configs,
                           const AttributeCatalog& attributes, const char* value_fault,
                           const FieldPath& path, Problems& problems) {
  Modifiers modifiers;
  if (!CheckCount(problems, path, configs.size(), kMaxAttributes)) return modifiers;
  SlotSet targets;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const ModifierConfig& config = configs[i];
    CheckNumbers(config, path[i], problems);
    const std::optional<Slot> slot = attributes.Find(config.target, path[i] / "target", problems);
    if (!slot) continue;
    if (targets[*slot]) {
      AddError(problems, path[i] / "target",
               "an earlier modifier targets {} too; merge the two into one", Quoted(config.target));
    }
    targets.set(*slot);
    if (!config.ChangesValue()) {
      modifiers.of_rates.push_back({*slot, config.rate_scale, config.rate_bonus, config.suspend});
    } else if (CheckValueModifier(config, attributes[*slot], value_fault, path[i], problems)) {
      modifiers.of_values.push_back({*slot, config.value_bonus.value_or(0),
                                     config.value_percent.value_or(0),
                                     config.value_scale.value_or(1)});
    }
  }
  return modifiers;
}

// In two passes, since a condition may name a later effect, and a pulse may add to its stat.
void CompileEffects(const std::vector<EffectConfig>& configs, CompiledConfig& compiled,
                    Problems& problems) {
  const FieldPath path("effects");
  SlotSet stats;
  compiled.effects.reserve(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const std::string& name = configs[i].name;
    if (CheckName(problems, path[i] / "name", name) && compiled.effects_by_name.contains(name)) {
      AddError(problems, path[i] / "name", "an earlier effect is named {} too; rename one",
               Quoted(name));
    }
    Effect& effect = compiled.effects.emplace_back(
        DeclareEffect(configs[i], compiled.attributes, path[i], problems));
    effect.index = static_cast<EffectIndex>(i);
    compiled.effects_by_name.emplace(effect.name, &effect);
    stats |= StatsOf(effect);
  }
  compiled.attributes.MakeStats(stats);
  DeclareAuras(configs, compiled, problems);
  for (std::size_t i = 0; i < configs.size(); ++i)
    LinkEffect(configs[i], compiled, path[i], compiled.effects[i], problems);
  MarkStatSlots(compiled.effects, compiled.attributes);
  MarkLeadsToAuras(compiled.effects);
  CheckInstancesFit(compiled.effects, problems);
}

}  // namespace tickwell
