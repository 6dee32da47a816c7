// A world as its author describes it, with names still names. The fields mirror `WorldConfig` in
// proto/tickwell/v1/config.proto, where each is documented.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/comparison.h"
#include "engine/units.h"

namespace tickwell {

struct AttributeConfig {
  std::string name;
  std::optional<double> initial;
  std::optional<double> min;
  std::optional<double> max;
  bool clamp = true;
  std::string max_attribute;
};

using Schema = std::vector<AttributeConfig>;

// An empty schema is present. One that is missing leaves regeneration inactive.
struct Schemas {
  std::optional<Schema> vital;
  std::optional<Schema> combat;
  std::optional<Schema> support;
};

struct RuleConfig {
  std::string target;
  double constant_rate = 0;
  std::optional<bool> use_rate_attribute;
  std::string rate_attribute;
  double rate_attribute_scale = 1;
  Micros tick_interval = 0;
  Micros per = kSecond;

  bool UsesRateAttribute() const { return use_rate_attribute.value_or(!rate_attribute.empty()); }
};

struct RegenerationProfile {
  std::string id;
  std::vector<RuleConfig> rules;
};

struct AttributesTrait {
  std::map<std::string, double> initial;
};

struct RegenerationTrait {
  std::string profile;
};

struct TierConfig {
  std::optional<double> distance;
  std::optional<Micros> tick_interval;
  std::optional<std::uint32_t> max_count;
};

enum class OffPolicy : std::uint8_t { kTick, kDefer, kFreeze };

struct OffTierConfig {
  std::optional<Micros> tick_interval;
  std::optional<OffPolicy> policy;
};

struct SimulationLodTrait {
  bool variable_ticking = false;
  double hysteresis = 0.1;
  bool spread = false;
  bool catch_up_on_write = true;
  TierConfig high;
  TierConfig medium;
  TierConfig low;
  OffTierConfig off;
};

struct ModifierConfig {
  std::string target;
  double rate_scale = 1;
  double rate_bonus = 0;
  bool suspend = false;
  std::optional<double> value_bonus;
  std::optional<double> value_percent;

  bool ChangesValue() const { return value_bonus || value_percent; }
};

enum class Stacking : std::uint8_t { kMerge, kIndependent, kPerSource, kStrongest, kQueue };

struct PulseAmountConfig {
  std::string attribute;
  double amount = 0;
  std::string of;
};

struct EffectConfig {
  std::string name;
  std::optional<Micros> duration;
  std::optional<double> max_strength;
  std::vector<ModifierConfig> modifiers;
  std::optional<Micros> every;
  std::vector<PulseAmountConfig> add;
  Stacking stacking = Stacking::kMerge;
  std::optional<std::uint32_t> max_instances;
  std::vector<AttributeTest> conditions;  // `while` in a file.
  bool keep_progress = false;
};

struct ThresholdConfig {
  std::string name;
  std::string attribute;
  std::optional<Comparison> test;
  std::vector<ModifierConfig> modifiers;
  bool despawn = false;
  std::string of;
};

struct EntityConfig {
  std::string name;
  std::string parent;
  std::optional<AttributesTrait> attributes;
  std::optional<RegenerationTrait> regeneration;
  std::optional<SimulationLodTrait> simulation_lod;
  std::vector<ThresholdConfig> thresholds;
  std::vector<std::string> effects;
};

struct WorldConfig {
  std::uint32_t tick_rate = 30;
  Schemas schemas;
  std::vector<RegenerationProfile> regeneration_profiles;
  std::vector<EntityConfig> entity_configs;
  std::vector<SpawnCommand> entities;
  std::vector<Viewer> viewers;
  std::vector<EffectConfig> effects;
};

}  // namespace tickwell
