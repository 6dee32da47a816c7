#include "engine/rules/compiled_config.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/hash_words.h"

namespace tickwell {
namespace {

template <typename Item>
void ReportUnknown(const std::vector<Item>& items, const char* noun, std::string_view name,
                   const FieldPath& path, Problems& problems) {
  if (problems.IsHopeless()) return;
  AddError(problems, path, "there is no {} {}; {}", noun, Quoted(name),
           SuggestName(name, NamesOf(items, &Item::name)));
}

enum class Tuning : std::uint8_t { kIncluded, kLeftOut };

class ConfigWords {
 public:
  ConfigWords(const CompiledConfig& config, Tuning tuning) : tuning_(tuning) {
    AddTuning(config.tick_rate);
    Add(config.attributes.size());
    for (Slot slot = 0; slot < config.attributes.size(); ++slot) {
      const auto& [fixed, max_attribute] = config.attributes[slot].bounds;
      Add(config.attributes.names()[slot], fixed.min, fixed.max, max_attribute);
    }
    Add(config.effects, config.archetypes);
    for (const Effect& effect : config.effects) AddExtras(effect);
    for (const Archetype& archetype : config.archetypes) AddExtras(archetype);
    for (const SlotBounds& ratio : config.attributes.ratios()) Add(+kRatio, ratio.slot);
    if (std::ranges::any_of(config.archetypes, &Archetype::rolls)) Add(+kSeed, config.seed);
    if (config.aura_interval) Add(+kAuraInterval, *config.aura_interval);
  }

  std::span<const std::uint64_t> words() const { return words_; }

 private:
  // Each of these adds words only where it is used, so that a config without any has the hash that
  // it had in format version 1.
  enum Extra : std::uint8_t {
    kEffect = 1,
    kPer,
    kOf,
    kStartingEffects,
    kMovement,
    kValueScale,
    kEffectActions,
    kAura,
    kPauseOffline,
    kThresholdActions,
    kRatio,
    kSeed,
    kAuraInterval
  };

  void AddExtras(const Effect& effect) {
    if (!effect.IsPlain()) {
      Add(+kEffect, effect.index, static_cast<int>(effect.stacking), effect.max_instances,
          effect.every, effect.add, effect.conditions, effect.keep_progress,
          effect.value_modifiers);
    }
    for (const ValueModifier& modifier : effect.value_modifiers) {
      if (modifier.scale != 1) Add(+kValueScale, effect.index, modifier.target, modifier.scale);
    }
    if (!effect.on_pulse.empty() || !effect.on_end.empty())
      Add(+kEffectActions, effect.index, effect.on_pulse, effect.on_end);
    if (const auto& aura = effect.aura) {
      Add(+kAura, effect.index, aura->granted->index, aura->radius, aura->reaches, aura->same,
          aura->other, aura->includes_self);
    }
    if (effect.pauses_offline) Add(+kPauseOffline, effect.index);
  }

  void AddExtras(const Archetype& archetype) {
    for (const Rule& rule : archetype.rules) {
      if (rule.per != kSecond)
        Add(+kPer, archetype.index, rule.target, static_cast<Micros>(rule.per));
    }
    for (const Threshold& threshold : archetype.thresholds) {
      if (threshold.of) Add(+kOf, archetype.index, threshold.name, *threshold.of);
    }
    if (!archetype.starting_effects.empty())
      Add(+kStartingEffects, archetype.index, archetype.starting_effects);
    if (const auto& movement = archetype.movement)
      Add(+kMovement, archetype.index, movement->speed, movement->speed_attribute);
    for (const Threshold& threshold : archetype.thresholds) {
      if (threshold.HasActions())
        Add(+kThresholdActions, archetype.index, threshold.name, threshold.on_enter,
            threshold.on_exit);
    }
  }

  template <typename... Values>
  void Add(const Values&... values) {
    (AddOne(values), ...);
  }

  template <typename... Values>
  void AddTuning(const Values&... values) {
    if (tuning_ == Tuning::kIncluded) Add(values...);
  }

  template <typename Value>
  void AddOne(const Value& value) {
    words_.push_back(ToWord(value));
  }

  template <typename Value>
  void AddOne(const std::optional<Value>& value) {
    Add(value.has_value());
    if (value) Add(*value);
  }

  template <typename Value>
  void AddOne(const std::vector<Value>& values) {
    Add(values.size());
    for (const Value& value : values) Add(value);
  }

  void AddOne(const Modifier& modifier) {
    Add(modifier.target);
    AddTuning(modifier.rate_scale, modifier.rate_bonus);
    Add(modifier.suspend);
  }

  void AddOne(const ValueModifier& modifier) {
    Add(modifier.target, modifier.bonus, modifier.percent);
  }

  void AddOne(const Amount& entry) {
    Add(entry.attribute);
    AddTuning(entry.amount);
    Add(entry.of);
  }

  void AddOne(const EffectToApply& applied) {
    Add(applied.effect->index, applied.strength, applied.duration);
  }

  void AddOne(const Action& action) {
    Add(action.requirements, action.chance, action.set, action.add, action.remove_effects,
        action.apply_effects, action.repeats);
  }

  void AddOne(const Condition& condition) {
    Add(condition.effect);
    if (condition.effect) {
      Add(condition.wants_effect);
    } else {
      Add(condition.attribute, static_cast<int>(condition.test.relation), condition.test.limit,
          condition.of);
    }
  }

  void AddOne(const Effect& effect) {
    Add(effect.name, effect.duration, effect.max_strength, effect.modifiers);
  }

  void AddOne(const Rule& rule) {
    Add(rule.target);
    AddTuning(rule.constant_rate);
    Add(rule.interval, rule.rate_attribute);
    if (rule.rate_attribute) AddTuning(rule.rate_attribute_scale);
  }

  void AddOne(const Threshold& threshold) {
    Add(threshold.name, threshold.attribute, static_cast<int>(threshold.test.relation),
        threshold.test.limit, threshold.despawn, threshold.modifiers);
  }

  void AddOne(const LodSettings& lod) {
    for (std::size_t i = 0; i < kBoundedTiers; ++i) {
      AddTuning(lod.enter_reach2[i], lod.stay_reach2[i], lod.max_count[i]);
    }
    for (const Micros interval : lod.interval) AddTuning(interval);
    Add(static_cast<int>(lod.off_policy), lod.variable_ticking, lod.spread, lod.catch_up_on_write);
  }

  void AddOne(const Archetype& archetype) {
    Add(archetype.name, archetype.has_attributes, archetype.initial, archetype.rules,
        archetype.thresholds, archetype.lod);
  }

  Tuning tuning_;
  std::vector<std::uint64_t> words_;
};

}  // namespace

const Archetype* CompiledConfig::ArchetypeNamed(std::string_view name) const {
  const auto found = std::ranges::find(archetypes, name, &Archetype::name);
  return found != archetypes.end() ? &*found : nullptr;
}

const Effect* CompiledConfig::EffectNamed(std::string_view name) const {
  const auto found = effects_by_name.find(name);
  return found != effects_by_name.end() ? found->second : nullptr;
}

const Archetype* CompiledConfig::FindArchetype(std::string_view name, const FieldPath& path,
                                               Problems& problems) const {
  const Archetype* archetype = ArchetypeNamed(name);
  if (archetype == nullptr) ReportUnknown(archetypes, "entity config", name, path, problems);
  return archetype;
}

const Effect* CompiledConfig::FindEffect(std::string_view name, const FieldPath& path,
                                         Problems& problems) const {
  const Effect* effect = EffectNamed(name);
  if (effect == nullptr) ReportUnknown(effects, "effect", name, path, problems);
  return effect;
}

std::uint64_t HashOfConfig(const CompiledConfig& config) {
  return HashOfWords(ConfigWords(config, Tuning::kIncluded).words());
}

bool DifferOnlyInTuning(const CompiledConfig& a, const CompiledConfig& b) {
  return std::ranges::equal(ConfigWords(a, Tuning::kLeftOut).words(),
                            ConfigWords(b, Tuning::kLeftOut).words());
}

}  // namespace tickwell
