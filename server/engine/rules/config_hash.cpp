#include "engine/rules/config_hash.h"

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/hash_words.h"

namespace tickwell {
namespace {

class ConfigWords {
 public:
  explicit ConfigWords(const CompiledConfig& config) {
    Add(config.tick_rate, config.attributes.size());
    for (Slot slot = 0; slot < config.attributes.size(); ++slot) {
      const auto& [fixed, max_attribute] = config.attributes[slot].bounds;
      Add(config.attributes.names()[slot], fixed.min, fixed.max, max_attribute);
    }
    Add(config.effects, config.archetypes);
  }

  std::span<const std::uint64_t> words() const { return words_; }

 private:
  template <typename... Values>
  void Add(const Values&... values) {
    (AddOne(values), ...);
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
    Add(modifier.target, modifier.rate_scale, modifier.rate_bonus, modifier.suspend);
  }

  void AddOne(const Effect& effect) {
    Add(effect.name, effect.duration, effect.max_strength, effect.modifiers);
  }

  void AddOne(const Rule& rule) {
    Add(rule.target, rule.constant_rate, rule.interval, rule.rate_attribute);
    if (rule.rate_attribute) Add(rule.rate_attribute_scale);
  }

  void AddOne(const Threshold& threshold) {
    Add(threshold.name, threshold.attribute, static_cast<int>(threshold.test.relation),
        threshold.test.limit, threshold.despawn, threshold.modifiers);
  }

  void AddOne(const LodSettings& lod) {
    for (std::size_t i = 0; i < kBoundedTiers; ++i) {
      Add(lod.enter_reach2[i], lod.stay_reach2[i], lod.max_count[i]);
    }
    for (const Micros interval : lod.interval) Add(interval);
    Add(static_cast<int>(lod.off_policy), lod.variable_ticking, lod.spread, lod.catch_up_on_write);
  }

  void AddOne(const Archetype& kind) {
    Add(kind.name, kind.has_attributes, kind.initial, kind.rules, kind.thresholds, kind.lod);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace

std::uint64_t HashOfConfig(const CompiledConfig& config) {
  return HashOfWords(ConfigWords(config).words());
}

}  // namespace tickwell
