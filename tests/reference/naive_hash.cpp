#include "reference/naive_hash.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "reference/naive_lod.h"

namespace tickwell::reference {
namespace {

template <typename Value>
std::uint64_t Word(const Value& value) {
  if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<std::uint64_t>(value + 0.0);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return XXH3_64bits(value.data(), value.size());
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <typename... Values>
std::uint64_t H(const Values&... values) {
  const std::vector<std::uint64_t> words = {Word(values)...};
  return XXH3_64bits(words.data(), words.size() * 8);
}

std::vector<ModifierConfig> ModifiersOf(const EffectConfig& effect, bool of_values) {
  std::vector<ModifierConfig> chosen = effect.modifiers;
  std::erase_if(chosen, [&](const ModifierConfig& one) { return one.ChangesValue() != of_values; });
  return chosen;
}

bool IsPlain(const EffectConfig& effect) {
  return effect.stacking == Stacking::kMerge && !effect.every && effect.conditions.empty() &&
         ModifiersOf(effect, /*of_values=*/true).empty();
}

class ConfigWords {
 public:
  explicit ConfigWords(const WorldConfig& config)
      : config_(config), attributes_(AllAttributes(config)) {
    Add(config.tick_rate, attributes_, config.effects, config.entity_configs);
    for (const EffectConfig& effect : config.effects) AddExtras(effect);
    for (const EntityConfig& entity : config.entity_configs) AddExtras(entity);
    for (const AttributeConfig& attribute : attributes_) {
      if (attribute.keep_ratio) Add(11, *SlotOf(attribute.name));
    }
    if (std::ranges::any_of(config.entity_configs,
                            [&](const auto& of) { return CanRoll(config, of); }))
      Add(12, config.seed);
    if (HasAuras(config)) Add(13, config.aura_interval);
  }

  std::uint64_t Hash() const { return XXH3_64bits(words_.data(), words_.size() * 8); }

 private:
  std::optional<std::size_t> SlotOf(const std::string& name) const {
    const auto found = std::ranges::find(attributes_, name, &AttributeConfig::name);
    if (found == attributes_.end()) return std::nullopt;
    return found - attributes_.begin();
  }

  std::size_t PlaceOfEffect(const std::string& name) const {
    const auto found = std::ranges::find(config_.effects, name, &EffectConfig::name);
    return static_cast<std::size_t>(found - config_.effects.begin());
  }

  void AddExtras(const EffectConfig& effect) {
    const std::size_t place = PlaceOfEffect(effect.name);
    if (!IsPlain(effect)) {
      Add(1, place, effect.stacking,
          effect.stacking == Stacking::kMerge ? 1 : effect.max_instances.value_or(16), effect.every,
          effect.add, effect.conditions, effect.keep_progress && effect.every,
          ModifiersOf(effect, /*of_values=*/true));
    }
    for (const ModifierConfig& modifier : effect.modifiers) {
      if (modifier.value_scale.value_or(1) != 1)
        Add(6, place, *SlotOf(modifier.target), *modifier.value_scale);
    }
    if (!effect.on_pulse.empty() || !effect.on_end.empty())
      Add(7, place, effect.on_pulse, effect.on_end);
    if (effect.aura) Add(8, place, *effect.aura);
    if (effect.pause_offline) Add(9, place);
  }

  void AddExtras(const EntityConfig& entity) {
    const auto place = &entity - config_.entity_configs.data();
    for (const RuleConfig& rule : RulesOf(config_, entity)) {
      if (rule.per != kSecond) Add(2, place, *SlotOf(rule.target), rule.per);
    }
    for (const ThresholdConfig& threshold : entity.thresholds) {
      if (!threshold.of.empty()) Add(3, place, threshold.name, *SlotOf(threshold.of));
    }
    if (!entity.effects.empty()) Add(4, place, entity.effects.size());
    for (const std::string& name : entity.effects) Add(PlaceOfEffect(name));
    if (entity.movement)
      Add(5, place, entity.movement->speed, SlotOf(entity.movement->speed_attribute));
    for (const ThresholdConfig& threshold : entity.thresholds) {
      if (HasActions(threshold))
        Add(10, place, threshold.name, threshold.on_enter, threshold.on_exit);
    }
  }

  template <typename... Values>
  void Add(const Values&... values) {
    (AddOne(values), ...);
  }

  template <typename Value>
  void AddOne(const Value& value) {
    words_.push_back(Word(value));
  }

  template <typename Value>
  void AddOne(const std::optional<Value>& value) {
    Add(value.has_value());
    if (value) Add(*value);
  }

  template <typename Value>
  void AddOne(const std::vector<Value>& list) {
    Add(list.size());
    for (const Value& item : list) Add(item);
  }

  void AddOne(const AttributeConfig& attribute) {
    const AttributeConfig bounds = attribute.clamp ? attribute : AttributeConfig();
    Add(attribute.name, bounds.min.value_or(-1e40), bounds.max.value_or(1e40),
        SlotOf(bounds.max_attribute));
  }

  void AddOne(const EffectConfig& effect) {
    Add(effect.name, effect.duration, effect.max_strength,
        ModifiersOf(effect, /*of_values=*/false));
  }

  void AddOne(const PulseAmountConfig& entry) {
    Add(*SlotOf(entry.attribute), entry.amount, SlotOf(entry.of));
  }

  void AddOne(const AuraConfig& aura) {
    Add(PlaceOfEffect(aura.effect), aura.radius, config_.entity_configs.size());
    for (const EntityConfig& entity : config_.entity_configs)
      Add(aura.entity_configs.empty() || std::ranges::count(aura.entity_configs, entity.name) > 0);
    Add(SlotOf(aura.same), SlotOf(aura.other), aura.include_self);
  }

  void AddOne(const ActionConfig& action) {
    Add(action.require, action.chance, action.set, action.add, action.remove_effects.size());
    for (const std::string& name : action.remove_effects) Add(PlaceOfEffect(name));
    Add(action.apply_effects, action.repeat);
  }

  void AddOne(const EffectApplication& applied) {
    const std::size_t place = PlaceOfEffect(applied.name);
    Add(place, applied.strength,
        applied.duration ? applied.duration : config_.effects[place].duration);
  }

  void AddOne(const AttributeTest& test) {
    if (test.test)
      return Add(0, *SlotOf(test.attribute), test.test->relation, test.test->limit,
                 SlotOf(test.of));
    Add(1, PlaceOfEffect(test.has_effect + test.lacks_effect), !test.has_effect.empty());
  }

  void AddOne(const ModifierConfig& modifier) {
    if (modifier.ChangesValue()) {
      return Add(*SlotOf(modifier.target), modifier.value_bonus.value_or(0),
                 modifier.value_percent.value_or(0));
    }
    Add(*SlotOf(modifier.target), modifier.rate_scale, modifier.rate_bonus, modifier.suspend);
  }

  void AddOne(const EntityConfig& entity) {
    Add(entity.name, entity.attributes.has_value(), attributes_.size());
    for (const AttributeConfig& attribute : attributes_) Add(attribute.initial.value_or(0));
    Add(RulesOf(config_, entity), entity.thresholds, entity.simulation_lod);
  }

  void AddOne(const RuleConfig& rule) {
    Add(*SlotOf(rule.target), rule.constant_rate, rule.tick_interval, SlotOf(rule.rate_attribute));
    if (rule.UsesRateAttribute()) Add(rule.rate_attribute_scale);
  }

  void AddOne(const ThresholdConfig& threshold) {
    Add(threshold.name, *SlotOf(threshold.attribute), threshold.test->relation,
        threshold.test->limit, threshold.despawn, threshold.modifiers);
  }

  void AddOne(const SimulationLodTrait& lod) {
    for (const TierConfig& tier : {lod.high, lod.medium, lod.low}) {
      const double stay = *tier.distance * (1 + lod.hysteresis);
      Add(*tier.distance * *tier.distance, stay * stay, tier.max_count);
    }
    if (!lod.variable_ticking) return Add(0, 0, 0, 0, OffPolicy::kTick, false, false, true);
    for (const Tier tier : kTiers) Add(IntervalOf(lod, tier));
    Add(lod.off.policy.value_or(OffPolicy::kTick), true, lod.spread, lod.catch_up_on_write);
  }

  const WorldConfig& config_;
  const std::vector<AttributeConfig> attributes_;
  std::vector<std::uint64_t> words_;
};

// `origin` is the entity's last update, or 0 if it is frozen.
std::uint64_t TermOfAttribute(const NaiveEntity& entity, const std::string& name,
                              std::uint64_t label, Micros origin) {
  const auto found = std::ranges::find(*entity.rules, name, &RuleConfig::target);
  if (found == entity.rules->end()) return H(label, entity.values.at(name));
  const auto rule = static_cast<std::size_t>(found - entity.rules->begin());
  const NaiveRun& run = entity.runs[rule];
  const bool is_stopped = run.rests || entity.IsSuspended(rule);
  if (entity.IsChained(rule))
    return H(label, entity.values.at(name), is_stopped ? kNever : -run.remainder);
  return H(label, run.start, is_stopped ? kNever : origin - run.applied - run.remainder,
           entity.Rate(rule));
}

std::uint64_t TermOfInstance(const NaiveEntity& entity, std::size_t place, std::uint64_t label,
                             Micros origin) {
  const NaiveInstance& instance = entity.instances[place];
  const EffectConfig& effect = entity.EffectOf(instance);
  const Micros end = instance.time_left ? origin + *instance.time_left : kNever;
  if (IsPlain(effect) && instance.source.empty())
    return H(label + 4, effect.name, instance.strength, end);
  return H(label + 5, instance.effect, place, instance.strength, end,
           instance.source.empty() ? 0 : Word(instance.source), instance.is_awake,
           instance.is_awake && effect.every ? origin - instance.progress : instance.progress);
}

std::uint64_t TermOfRoute(const NaiveRoute& route, std::uint64_t label, Micros origin) {
  std::vector<double> numbers;
  for (std::size_t i = 1; i < route.points.size(); ++i) {
    for (const double coordinate : route.points[i]) numbers.push_back(coordinate + 0.0);
    numbers.push_back(route.lengths[i]);
  }
  return H(label + 6, XXH3_64bits(numbers.data(), numbers.size() * 8), route.loops,
           route.speed.value_or(-1), route.start, origin - route.walked);
}

std::uint64_t SumOfTerms(const WorldConfig& config, const NaiveEntity& entity) {
  const std::uint64_t label = ToNumber(entity.id) * 1024;
  const Micros origin = IsFrozen(entity) ? 0 : entity.updated_at;
  const auto [x, y, z] = entity.position;
  std::uint64_t sum = H(label, entity.config - config.entity_configs.data(), entity.tier, x, y, z);
  sum += (H(label + 1) | 1) * H(IsFrozen(entity) ? kNever : entity.updated_at);
  if (entity.key) sum += H(label + 2, *entity.key);
  if (entity.route) sum += TermOfRoute(*entity.route, label, origin);
  if (entity.rolls > 0 && CanRoll(config, *entity.config))
    sum += H(label + 7, entity.id, entity.rolls);
  if (entity.pin) sum += H(label + 3, *entity.pin);
  for (std::size_t i = 0; i < entity.instances.size(); ++i)
    sum += TermOfInstance(entity, i, label, origin);
  std::uint64_t slot = 0;
  for (const AttributeConfig& attribute : AllAttributes(config)) {
    if (entity.bases.contains(attribute.name))
      sum += H(label + 512 + slot, entity.bases.at(attribute.name));
    sum += TermOfAttribute(entity, attribute.name, label + 256 + slot++, origin);
  }
  return sum;
}

}  // namespace

std::uint64_t NaiveHash(const NaiveWorld& world) {
  std::uint64_t entities = 0;
  for (const auto& [id, entity] : world.entities()) entities += SumOfTerms(world.config(), entity);
  std::uint64_t viewers = 0;
  for (const auto& [name, viewer] : world.viewers()) {
    const auto& [position, end, follow] = viewer;
    viewers += follow != EntityId{} ? H(name, follow, end)
                                    : H(name, position[0], position[1], position[2], end);
  }
  return H(ConfigWords(world.config()).Hash(),
           H(world.tick(), world.time(), /*paused=*/false, world.next_id(), viewers, entities));
}

}  // namespace tickwell::reference
