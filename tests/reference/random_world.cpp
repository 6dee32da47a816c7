#include "reference/random_world.h"

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "engine/plans/spawn_plan.h"
#include "support/test_world.h"

namespace tickwell::reference {
namespace {

const std::vector<std::string> kRuleTargets = {"Health", "Hunger", "Mana", "Heat", "Gold", "Power"};
const std::vector<std::string> kAttributes = {"Health", "Hunger", "Mana",  "Heat",
                                              "Gold",   "Power",  "Armor", "Cap"};
// No rule targets these, so they can be stats, or the `of` of a test.
const std::vector<std::string> kFixedAttributes = {"Armor", "Cap"};
const std::vector<std::string> kSources = {"", "ann", "bo", "cy"};
const std::vector<std::string> kViewers = {"a", "b", "c", "d"};

bool OneIn(int n) { return Pick(0, n) == 0; }

// Whole numbers make ties and exact hits; the others make rounding.
double Number(int low, int high) {
  return OneIn(2) ? Pick(low, high + 1) : Pick(low * 997, high * 997) / 997.0;
}

template <typename T>
std::optional<T> Maybe(T value) {
  return OneIn(2) ? std::nullopt : std::optional(value);
}

std::vector<double> Numbers(std::size_t rows, Range range) {
  const RandomColumn column(static_cast<std::uint64_t>(Pick(0, 1 << 30)), 0, range);
  const double grid = PickOne<double>({0, 0, 1, 5});
  std::vector<double> values(OneIn(8) ? 1 : rows);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = grid > 0 ? std::round(column[i] / grid) * grid : column[i];
  return values;
}

PositionColumns Positions(std::size_t rows) {
  const double extent = PickOne<double>({100, 100, 30, 400});
  return {Numbers(rows, {-extent, extent}),
          OneIn(6) ? std::vector<double>() : Numbers(rows, {-extent, extent}),
          OneIn(2) ? std::vector<double>() : Numbers(rows, {-10, 10})};
}

std::vector<AttributeColumn> Columns(std::size_t rows, Range range) {
  std::vector<AttributeColumn> columns(static_cast<std::size_t>(Pick(0, 3)));
  for (AttributeColumn& column : columns) column = {PickOne(kAttributes), Numbers(rows, range)};
  if (OneIn(3)) {
    columns.push_back({"Team", Numbers(rows, {0, 2})});
    for (double& team : columns.back().values) team = std::round(team);
  }
  return columns;
}

Comparison RandomComparison() {
  return {static_cast<Relation>(Pick(0, 4)), OneIn(4) ? PickOne<double>({0, 100}) : Number(0, 100)};
}

AttributeTest RandomAttributeTest() {
  if (!OneIn(4)) return {PickOne(kAttributes), RandomComparison()};
  return {PickOne(kAttributes),
          Comparison{static_cast<Relation>(Pick(0, 4)), PickOne<double>({0.3, 0.5, 1})},
          PickOne(kFixedAttributes)};
}

AttributeTest RandomTest(const WorldConfig& config) {
  if (OneIn(12))
    return {"Team", Comparison{PickOne<Relation>({Relation::kEquals, Relation::kNotEquals}),
                               Pick(0, 2) * 1.0}};
  if (config.effects.empty() || !OneIn(4)) return RandomAttributeTest();
  if (OneIn(2)) return {.has_effect = PickOne(config.effects).name};
  return {.lacks_effect = PickOne(config.effects).name};
}

std::vector<RuleConfig> RandomRules(Chaining chaining) {
  std::vector<std::string> targets = kRuleTargets;
  std::vector<RuleConfig> rules(static_cast<std::size_t>(Pick(1, 7)));
  const bool may_chain = chaining == Chaining::kAllowed && OneIn(2);
  for (RuleConfig& rule : rules) {
    rule = {.target = PickOne(targets),
            .constant_rate = Number(-8, 8),
            .tick_interval = PickOne<Micros>({0, 0, 0, 1, 33'333, 500'000, 2'000'000})};
    std::erase(targets, rule.target);
    if (OneIn(2)) continue;
    rule.rate_attribute = may_chain ? PickOne(kAttributes) : "Armor";
    rule.rate_attribute_scale = PickOne<double>({0.25, -0.05, 0.01, 0.1});
  }
  return rules;
}

std::vector<ModifierConfig> RandomModifiers() {
  std::vector<std::string> targets = kRuleTargets;
  std::vector<ModifierConfig> modifiers(static_cast<std::size_t>(Pick(1, 4)));
  for (ModifierConfig& modifier : modifiers) {
    modifier = {PickOne(targets), PickOne<double>({1, 1, 0, 0.3, -1}), OneIn(2) ? 0 : Number(-9, 9),
                OneIn(5)};
    std::erase(targets, modifier.target);
  }
  return modifiers;
}

ThresholdConfig RandomThreshold(const std::string& name, bool may_act) {
  ThresholdConfig threshold{name, PickOne(kAttributes), RandomComparison()};
  if (may_act && OneIn(2)) threshold.modifiers = RandomModifiers();
  // One that turns its own attribute round makes it rest, or chatter.
  if (may_act && OneIn(6)) threshold.modifiers = {{threshold.attribute, -1}};
  // Beyond the values that entities spawn with, or most spawns would be refused.
  if (may_act && OneIn(6)) threshold = {name, "Gold", Comparison{Relation::kBelow, -6}, {}, true};
  return threshold;
}

void AddStacking(EffectConfig& effect) {
  effect.stacking = static_cast<Stacking>(Pick(0, 5));
  if (effect.stacking == Stacking::kMerge) return;
  effect.max_strength.reset();
  effect.max_instances = Maybe(PickOne<std::uint32_t>({1, 2, 3}));
  if (effect.stacking == Stacking::kQueue && !effect.duration) effect.duration = 2'000'000;
}

void AddPulse(EffectConfig& effect) {
  effect.every = PickOne<Micros>({850'000, 1'000'000, 2'000'000});
  effect.keep_progress = OneIn(2);
  for (int i = Pick(1, 3); i > 0; --i) {
    effect.add.push_back(OneIn(4)
                             ? PulseAmountConfig{PickOne(kAttributes), 0.05, PickOne(kAttributes)}
                             : PulseAmountConfig{PickOne(kAttributes), Number(-20, 20)});
  }
}

// Stacking, pulses, conditions, stats, starting effects, `per` and `of`.
void AddAbilities(WorldConfig& config) {
  for (EffectConfig& effect : config.effects) {
    AddStacking(effect);
    if (!OneIn(3)) AddPulse(effect);
    for (int i = Pick(0, 3); i > 0; --i) effect.conditions.push_back(RandomTest(config));
    if (std::ranges::any_of(effect.conditions,
                            [](const auto& test) { return test.test.has_value(); }) ||
        OneIn(3))
      continue;
    effect.modifiers.push_back({.target = PickOne(kFixedAttributes),
                                .value_bonus = Number(-20, 20),
                                .value_percent = Maybe(Number(-30, 30)),
                                .value_scale = Maybe(PickOne<double>({0.7, 1, 1.3}))});
  }
  for (RegenerationProfile& profile : config.regeneration_profiles) {
    for (RuleConfig& rule : profile.rules)
      rule.per = PickOne<Micros>({kSecond, kSecond, 700'000, 3 * kSecond});
  }
  for (EntityConfig& entity : config.entity_configs) {
    for (int i = config.effects.empty() ? 0 : Pick(0, 3); i > 0; --i)
      entity.effects.push_back(PickOne(config.effects).name);
    for (ThresholdConfig& threshold : entity.thresholds) {
      const AttributeTest test = RandomAttributeTest();
      if (!threshold.despawn) std::tie(threshold.test, threshold.of) = std::tie(test.test, test.of);
    }
  }
}

// One that calls and actions may apply.
std::string RandomEffect(const WorldConfig& config) {
  std::vector<std::string> names;
  for (const EffectConfig& effect : config.effects) {
    if (!IsGranted(config, effect.name)) names.push_back(effect.name);
  }
  return PickOne(names);
}

PulseAmountConfig RandomAmount(int low, int high) {
  return OneIn(4) ? PulseAmountConfig{PickOne(kAttributes), 0.3, PickOne(kAttributes)}
                  : PulseAmountConfig{PickOne(kAttributes), Number(low, high)};
}

std::vector<ActionConfig> RandomActions(const WorldConfig& config) {
  std::vector<ActionConfig> actions(PickOne<std::size_t>({0, 0, 1, 1, 2}));
  for (ActionConfig& action : actions) {
    if (OneIn(3)) action.require = {RandomTest(config)};
    if (OneIn(3)) action.chance = PickOne<double>({0, 0.3, 0.7, 1});
    if (OneIn(3)) action.set = {RandomAmount(0, 100)};
    if (OneIn(2)) action.add = {RandomAmount(-20, 20)};
    if (OneIn(8))
      action = {.require = {{"Mana", Comparison{Relation::kAtLeast, 20}}},
                .chance = action.chance,
                .add = {{"Mana", -20}, {"Gold", 1}},
                .repeat = true};
    if (config.effects.empty()) continue;
    if (OneIn(4)) action.remove_effects = {RandomEffect(config)};
    if (OneIn(2))
      action.apply_effects = {{RandomEffect(config), PickOne<double>({1, 2}),
                               Maybe(PickOne<Micros>({900'000, 2'000'000}))}};
  }
  return actions;
}

void AddActions(WorldConfig& config) {
  config.seed = static_cast<std::uint64_t>(Pick(0, 3));
  for (EffectConfig& effect : config.effects) {
    if (effect.every) effect.on_pulse = RandomActions(config);
    if (!effect.on_pulse.empty() && OneIn(3)) effect.add.clear();
    effect.on_end = RandomActions(config);
  }
  for (EntityConfig& entity : config.entity_configs) {
    for (ThresholdConfig& threshold : entity.thresholds) {
      if (threshold.despawn || OneIn(2)) continue;
      threshold.on_enter = RandomActions(config);
      threshold.on_exit = RandomActions(config);
    }
  }
}

AuraConfig RandomAura(const std::string& effect) {
  AuraConfig aura{.effect = effect, .include_self = OneIn(3)};
  if (!OneIn(6)) aura.radius = PickOne<double>({0, 3, 5, 10, 25, 70});
  if (OneIn(4)) aura.entity_configs = {PickOne<std::string>({"one", "two", "three"})};
  if (OneIn(3)) (OneIn(2) ? aura.same : aura.other) = "Team";
  return aura;
}

// It adds two effects that only auras grant.
void AddAuras(WorldConfig& config) {
  config.aura_interval = PickOne<Micros>({400'000, 700'001, 1'000'000, 2'500'000});
  for (std::size_t i = 0; i < config.effects.size(); ++i) {
    if (i < 2 || OneIn(2))
      config.effects[i].aura = RandomAura(i == 0 || (i > 1 && OneIn(2)) ? "g1" : "g2");
  }
  for (const std::string name : {"g1", "g2"}) {
    EffectConfig granted{.name = name, .modifiers = RandomModifiers()};
    if (OneIn(2)) AddPulse(granted);
    if (OneIn(2)) {
      granted.modifiers.push_back({.target = PickOne(kFixedAttributes), .value_scale = 0.5});
    } else if (OneIn(2)) {
      granted.conditions = {RandomTest(config)};
    }
    config.effects.push_back(granted);
  }
}

MovementTrait RandomMovement() {
  if (OneIn(2)) return {Number(0, 12)};
  return {PickOne<double>({0.1, 0.25}), PickOne(kFixedAttributes)};
}

SimulationLodTrait RandomLod() {
  double distance = 0;
  const auto tier = [&](const std::vector<Micros>& intervals) {
    distance += PickOne<double>({0, 10, 25, 40});
    const auto limit = static_cast<std::uint32_t>(PickOne<int>({0, 2, 10, 50}));
    return TierConfig{distance, Maybe(PickOne(intervals)),
                      OneIn(4) ? std::optional(limit) : std::nullopt};
  };
  return {
      .variable_ticking = !OneIn(5),
      .hysteresis = PickOne<double>({0, 0.1, 0.5}),
      .spread = OneIn(2),
      .catch_up_on_write = !OneIn(3),
      .high = tier({0, 0, 100'000}),
      .medium = tier({0, 250'000, 333'333}),
      .low = tier({700'001, 1'000'000}),
      .off = {Maybe(PickOne<Micros>({0, 5'000'000})), Maybe(static_cast<OffPolicy>(Pick(0, 3)))}};
}

template <typename Predicate>
std::vector<EntityId> RandomIds(const NaiveWorld& world, const Predicate& is_allowed) {
  std::vector<EntityId> candidates;
  for (const auto& [id, entity] : world.entities()) {
    if (std::invoke(is_allowed, *entity.config)) candidates.push_back(id);
  }
  std::vector<EntityId> ids;
  if (candidates.empty()) return ids;
  const auto count = PickOne<std::size_t>({1, 3, 20, candidates.size()});
  for (const double pick : Numbers(count, {0, static_cast<double>(candidates.size() - 1)})) {
    ids.push_back(candidates[std::min(static_cast<std::size_t>(pick), candidates.size() - 1)]);
  }
  return ids;
}

UpdateViewersCommand RandomViewers(const NaiveWorld& world) {
  UpdateViewersCommand command;
  if (OneIn(3)) command.remove.push_back(PickOne(kViewers));
  // Each viewer has a home, so that it often moves just a little.
  for (int count = Pick(0, 3); count > 0; --count) {
    const int viewer = Pick(0, 4);
    const int stride = OneIn(3) ? 60 : 3;
    command.set.push_back(
        {kViewers[static_cast<std::size_t>(viewer)],
         {viewer * 30 - 45 + Number(-stride, stride), Number(-stride, stride),
          OneIn(4) ? 5.0 : 0.0},
         OneIn(4) ? std::optional(PickOne<Micros>({250'000, 3'000'000})) : std::nullopt});
    const std::vector<EntityId> walkers = RandomIds(world, &EntityConfig::movement);
    if (walkers.empty() || !OneIn(3)) continue;
    command.set.back().position = {};
    command.set.back().follow = walkers.front();
  }
  return command;
}

}  // namespace

ModifyCommand RandomModify(const WorldConfig& config, const std::vector<EntityId>& ids) {
  ModifyCommand command{ids, Columns(ids.size(), {-20, 120}), Columns(ids.size(), {-60, 60})};
  for (int i = config.effects.empty() ? 0 : Pick(0, 3); i > 0; --i) {
    command.apply_effects.push_back(
        {RandomEffect(config), PickOne<double>({1, 0.7, 2}), Maybe<Micros>(Pick(1, 3'000'000))});
  }
  if (!config.effects.empty() && OneIn(4)) command.remove_effects = {RandomEffect(config)};
  if (!config.effects.empty() && OneIn(4)) {
    command.reduce_effects = {
        OneIn(2) ? EffectReduction{RandomEffect(config), PickOne<double>({0.3, 1, 2.4})}
                 : EffectReduction{RandomEffect(config), {}, Pick(1, 3)}};
  }
  if (ids.size() <= 3 && OneIn(2)) command.require = {RandomTest(config)};
  command.source = PickOne(kSources);
  if (OneIn(6)) command.remove_sources = {PickOne<std::string>({"ann", "bo"})};
  return command;
}

int Pick(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
}

WorldConfig RandomConfig(Chaining chaining, Auras auras) {
  const auto bounded = [](const char* name) {
    return AttributeConfig{name, Number(0, 100), 0, 100};
  };
  WorldConfig config{
      .tick_rate = PickOne<std::uint32_t>({30, 60, 7}),
      .schemas = {
          .vital = Schema{bounded("Health"), bounded("Hunger"), bounded("Mana")},
          .combat = Schema{{"Power", 8, 0, 100, false}, bounded("Armor"), {"Cap", 60, 1}},
          .support = Schema{
              {.name = "Heat", .initial = 20, .min = -40}, {.name = "Gold"}, {.name = "Team"}}}};
  if (OneIn(2)) {
    config.schemas.vital->front().max_attribute = "Armor";
    config.schemas.vital->front().keep_ratio = OneIn(2);
  }
  const bool may_act = auras == Auras::kAlways || !OneIn(4);
  for (int i = auras != Auras::kAlways && OneIn(3) ? 0 : 3; may_act && i > 0; --i) {
    config.effects.push_back({"e" + std::to_string(i),
                              Maybe(PickOne<Micros>({1'700'000, 4'000'000})), Maybe(2.5),
                              RandomModifiers()});
  }
  for (const std::string name : {"one", "two", "three"}) {
    config.regeneration_profiles.push_back({name, RandomRules(chaining)});
    EntityConfig entity{.name = name, .attributes = AttributesTrait()};
    if (!OneIn(10)) entity.regeneration = RegenerationTrait{name};
    if (!OneIn(4)) entity.simulation_lod = RandomLod();
    if (!OneIn(3)) entity.movement = RandomMovement();
    for (int i = Pick(0, 4); i > 0; --i) {
      entity.thresholds.push_back(RandomThreshold("t" + std::to_string(i), may_act));
    }
    config.entity_configs.push_back(entity);
  }
  if (!OneIn(3)) AddAbilities(config);
  if (auras == Auras::kAlways ||
      (auras == Auras::kSometimes && !config.effects.empty() && OneIn(2)))
    AddAuras(config);
  if (may_act && OneIn(2)) AddActions(config);
  return config;
}

WorldConfig RandomWholeNumberConfig() {
  const std::vector<std::string> names = {"A", "B", "C"};
  const auto test = [&] {
    return AttributeTest{PickOne(names),
                         Comparison{static_cast<Relation>(Pick(0, 4)), Pick(0, 4) * 2.0}};
  };
  const auto modifiers = [&] {
    return std::vector<ModifierConfig>{{PickOne(names), 1, PickOne<double>({-3, -2, 2, 3})}};
  };
  WorldConfig config{.schemas = {Schema(), Schema(), Schema()},
                     .regeneration_profiles = {{"p"}},
                     .entity_configs = {{"e", "", AttributesTrait(), RegenerationTrait{"p"}}}};
  for (const std::string& name : names) {
    config.schemas.vital->push_back({name, Pick(0, 7)});
    config.regeneration_profiles[0].rules.push_back({name, PickOne<double>({-1, 0, 1})});
  }
  EntityConfig& entity = config.entity_configs[0];
  for (const char* name : {"t", "u", "v", "w"}) {
    const AttributeTest tested = test();
    entity.thresholds.push_back({name, tested.attribute, tested.test});
    if (OneIn(2)) entity.thresholds.back().modifiers = modifiers();
  }
  for (const char* name : {"x", "y"}) {
    if (OneIn(2)) continue;
    EffectConfig effect{name, Maybe(Pick(1, 6) * kSecond), {}, modifiers()};
    if (OneIn(2))
      effect.conditions = {OneIn(4) ? AttributeTest{.lacks_effect = config.effects.empty()
                                                                        ? name
                                                                        : config.effects[0].name}
                                    : test()};
    if (OneIn(2))
      std::tie(effect.every, effect.add) =
          std::pair(Pick(1, 4) * kSecond,
                    std::vector<PulseAmountConfig>{{PickOne(names), Pick(-2, 3) * 1.0}});
    config.effects.push_back(effect);
    entity.effects.emplace_back(name);
  }
  const auto actions = [&] {
    std::vector<ActionConfig> list(OneIn(3) ? 1 : 0);
    for (ActionConfig& action : list) {
      action = {.chance = Maybe(0.5)};
      (OneIn(2) ? action.set : action.add) = {{PickOne(names), Pick(-3, 7) * 1.0}};
      if (!entity.effects.empty() && OneIn(2))
        action.apply_effects = {{PickOne(entity.effects), 1, Pick(1, 4) * kSecond}};
    }
    return list;
  };
  if (!config.effects.empty() && OneIn(2)) {
    config.aura_interval = kSecond;
    config.effects[0].aura = {.effect = "z", .radius = Maybe(2.0), .include_self = OneIn(2)};
    config.effects.push_back({.name = "z", .modifiers = modifiers()});
  }
  for (EffectConfig& effect : OneIn(2) ? config.effects : std::span<EffectConfig>()) {
    if (effect.every) effect.on_pulse = actions();
    effect.on_end = actions();
  }
  for (ThresholdConfig& threshold : OneIn(2) ? entity.thresholds : std::span<ThresholdConfig>())
    (OneIn(2) ? threshold.on_enter : threshold.on_exit) = actions();
  entity.movement = MovementTrait();
  return config;
}

WorldConfig RandomEdit(WorldConfig config) {
  const WorldConfig other = RandomConfig(Chaining::kAllowed);
  const auto maybe_take = [](auto& part, const auto& other_part) {
    if (OneIn(4)) part = other_part;
  };
  maybe_take(config.tick_rate, other.tick_rate);
  maybe_take(config.schemas, other.schemas);
  maybe_take(config.effects, other.effects);
  maybe_take(config.aura_interval, other.aura_interval);
  if (OneIn(4)) std::swap(config.schemas.combat, config.schemas.support);
  if (OneIn(4)) config.schemas.vital->back().max = Pick(100, 120);
  if (config.schemas.vital->size() == 3 && OneIn(4))
    config.schemas.vital->insert(config.schemas.vital->begin(), {"Extra", Number(0, 9)});
  for (std::size_t i = 0; i < config.entity_configs.size(); ++i) {
    maybe_take(config.regeneration_profiles[i], other.regeneration_profiles[i]);
    maybe_take(config.entity_configs[i].thresholds, other.entity_configs[i].thresholds);
    maybe_take(config.entity_configs[i].simulation_lod, other.entity_configs[i].simulation_lod);
    maybe_take(config.entity_configs[i].movement, other.entity_configs[i].movement);
    maybe_take(config.entity_configs[i].effects, other.entity_configs[i].effects);
    if (!config.effects.empty()) continue;
    config.entity_configs[i].effects.clear();
    for (ThresholdConfig& threshold : config.entity_configs[i].thresholds)
      threshold.on_enter = threshold.on_exit = {};
  }
  // The thresholds of one config may test for the granted effects of the other.
  return ProblemsOf(config).HasErrors() ? other : config;
}

WorldConfig RandomRetuning(WorldConfig config) {
  const auto maybe_scale = [](double& number) {
    if (OneIn(3)) number *= PickOne<double>({0, -1, 0.5, 1.3});
  };
  const auto retune = [&](std::vector<ModifierConfig>& modifiers) {
    for (ModifierConfig& modifier : modifiers) {
      maybe_scale(modifier.rate_bonus);
      if (!modifier.ChangesValue()) maybe_scale(modifier.rate_scale);
    }
  };
  for (auto& profile : config.regeneration_profiles) {
    for (RuleConfig& rule : profile.rules) {
      maybe_scale(rule.constant_rate);
      maybe_scale(rule.rate_attribute_scale);
    }
  }
  for (EffectConfig& effect : config.effects) retune(effect.modifiers);
  for (EntityConfig& entity : config.entity_configs) {
    for (ThresholdConfig& threshold : entity.thresholds) retune(threshold.modifiers);
    if (!entity.simulation_lod || OneIn(2)) continue;
    SimulationLodTrait& lod = *entity.simulation_lod;
    const double factor = PickOne<double>({0.6, 1, 1.5});
    for (TierConfig* tier : {&lod.high, &lod.medium, &lod.low}) {
      if (tier->distance) *tier->distance *= factor;
      if (OneIn(3)) tier->max_count = Maybe(static_cast<std::uint32_t>(Pick(0, 9)));
    }
  }
  return config;
}

SpawnCommand RandomWholeNumberSpawn() {
  return {.entity_config = "e",
          .count = 3,
          .positions = {{{0, Pick(1, 4) * 1.0, Pick(3, 8) * 1.0}}},
          .attributes = {{"A", {Pick(0, 7) * 1.0, Pick(0, 7) * 1.0, Pick(0, 7) * 1.0}}},
          .walk = {.waypoints = {{{{0, 6, -3}}}}}};
}

SpawnCommand RandomSpawn(const WorldConfig& config, int count) {
  const auto rows = static_cast<std::size_t>(count);
  const EntityConfig entity = PickOne(config.entity_configs);
  return {.entity_config = entity.name,
          .count = static_cast<std::uint32_t>(count),
          .positions = Positions(rows),
          .attributes = Columns(rows, {-5, 110}),
          .walk = entity.movement && OneIn(2) ? RandomRoute(rows) : RouteSpec()};
}

RouteSpec RandomRoute(std::size_t rows) {
  RouteSpec route{.loop = OneIn(3), .relative = OneIn(2)};
  for (int i = PickOne<int>({0, 1, 1, 1, 2, 3, 4}); i > 0; --i) {
    const double step = PickOne<double>({0, 5, 20});
    route.waypoints.push_back(
        route.relative ? PositionColumns{Numbers(rows, {-step, step}), Numbers(rows, {-step, step})}
                       : Positions(rows));
  }
  if (OneIn(3)) route.speeds = Numbers(rows, {0, PickOne<double>({1, 20})});
  return route;
}

QuerySpec RandomQuery(const WorldConfig& config) {
  QuerySpec spec{.attributes = {{PickOne(kAttributes), PickOne(kAttributes)}},
                 .projected = OneIn(2)};
  for (int i = Pick(0, 3); i > 0; --i) spec.where.push_back(RandomTest(config));
  if (OneIn(4)) spec.entity_configs = {PickOne(config.entity_configs).name};
  if (OneIn(4)) spec.tiers = {static_cast<Tier>(Pick(0, 4)), static_cast<Tier>(Pick(0, 4))};
  if (OneIn(4)) spec.near = Sphere{{Number(-50, 50), Number(-50, 50), 0}, Number(0, 80)};
  if (OneIn(6)) {
    for (const double id : Numbers(40, {0, 600}))
      spec.ids.push_back(EntityId{static_cast<std::uint64_t>(id)});
  }
  return spec;
}

Command RandomCommand(const WorldConfig& config, const NaiveWorld& world) {
  const int kind = Pick(0, 18);
  if (const auto ids =
          kind >= 16 ? RandomIds(world, &EntityConfig::movement) : std::vector<EntityId>();
      !ids.empty())
    return WalkCommand{ids, RandomRoute(ids.size())};
  if (kind < 6) {
    const auto delta = PickOne<Micros>({0, 1, 250'000, 1'250'000, 9'000'000, Pick(0, 400'000)});
    return StepCommand{Maybe(delta), PickOne<std::uint32_t>({1, 1, 1, 5})};
  }
  if (kind < 9) return RandomViewers(world);
  if (kind < 10) return RandomSpawn(config, PickOne<int>({1, 9, 60}));
  if (kind < 11)
    return PinLodCommand{RandomIds(world, &EntityConfig::simulation_lod),
                         Maybe(static_cast<Tier>(Pick(0, 4)))};
  const std::vector<EntityId> ids =
      RandomIds(world, [](const EntityConfig& /*any*/) { return true; });
  if (kind < 12 || ids.empty()) return DespawnCommand{ids};
  if (kind < 14) return MoveCommand{ids, Positions(ids.size())};
  return RandomModify(config, ids);
}

}  // namespace tickwell::reference
