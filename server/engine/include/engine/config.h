// A world as its author describes it, with names still names, and the functions that take one. The
// fields mirror `WorldConfig` in proto/tickwell/v1/config.proto, where each is documented.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

struct AttributeConfig {
  std::string name;
  std::optional<double> initial;
  std::optional<double> min;
  std::optional<double> max;
  bool clamp = true;
  std::string max_attribute;
  bool keep_ratio = false;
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

struct MovementTrait {
  double speed = 1;
  std::string speed_attribute;
};

struct ModifierConfig {
  std::string target;
  double rate_scale = 1;
  double rate_bonus = 0;
  bool suspend = false;
  std::optional<double> value_bonus;
  std::optional<double> value_percent;
  std::optional<double> value_scale;

  bool ChangesValue() const { return value_bonus || value_percent || value_scale; }
};

enum class Stacking : std::uint8_t { kMerge, kIndependent, kPerSource, kStrongest, kQueue };

struct PulseAmountConfig {
  std::string attribute;
  double amount = 0;
  std::string of;
};

struct ActionConfig {
  std::vector<AttributeTest> require;
  std::optional<double> chance;
  std::vector<PulseAmountConfig> set;
  std::vector<PulseAmountConfig> add;
  std::vector<std::string> remove_effects;
  std::vector<EffectApplication> apply_effects;
  bool repeat = false;
};

struct AuraConfig {
  std::string effect;
  std::optional<double> radius;
  std::vector<std::string> entity_configs;
  std::string same;
  std::string other;
  bool include_self = false;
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
  std::vector<ActionConfig> on_pulse;
  std::vector<ActionConfig> on_end;
  std::optional<AuraConfig> aura;
  bool pause_offline = false;
};

struct ThresholdConfig {
  std::string name;
  std::string attribute;
  std::optional<Comparison> test;
  std::vector<ModifierConfig> modifiers;
  bool despawn = false;
  std::string of;
  std::vector<ActionConfig> on_enter;
  std::vector<ActionConfig> on_exit;
};

struct EntityConfig {
  std::string name;
  std::string parent;
  std::optional<AttributesTrait> attributes;
  std::optional<RegenerationTrait> regeneration;
  std::optional<SimulationLodTrait> simulation_lod;
  std::vector<ThresholdConfig> thresholds;
  std::vector<std::string> effects;
  std::optional<MovementTrait> movement;
};

struct WorldConfig {
  std::uint32_t tick_rate = 30;
  Schemas schemas;
  std::vector<RegenerationProfile> regeneration_profiles;
  std::vector<EntityConfig> entity_configs;
  std::vector<SpawnCommand> entities;
  std::vector<Viewer> viewers;
  std::vector<EffectConfig> effects;
  std::uint64_t seed = 0;
  Micros aura_interval = 100'000;
  std::uint32_t rewind_ticks = 0;  // How far Rewind can go back. It is not in the hash.
};

// Adds all that is wrong with a config to `problems`, warnings included.
void CheckConfig(const WorldConfig& config, Problems& problems);

// Makes a world with its starting entities and viewers, unless the config has errors or `problems`
// has some already. Either way `problems` gains all that is wrong, warnings included.
Result<World> CreateWorld(const WorldConfig& config, Problems& problems, WorldOptions options = {});

struct UpdateConfigOptions {
  // Whether to only find out what would happen.
  bool dry_run = false;
  // Whether to go ahead where that drops attributes, effects or pins, or clamps values. Nothing
  // lets it drop entities.
  bool accept_loss = false;
};

// Brings every entity up to the present under the old config, and then switches to the new one.
// Attributes, entity configs, thresholds and effects are matched by name. Starting entities and
// viewers are checked, and otherwise ignored. `problems` is as for CreateWorld.
//
// Returns the losses that were accepted, a line each. If more changes than rates, distances and
// the like, it builds the new world beside the old one.
Result<std::vector<std::string>> UpdateConfig(World& world, const WorldConfig& config,
                                              Problems& problems, UpdateConfigOptions options = {});

}  // namespace tickwell
