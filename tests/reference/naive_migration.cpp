// What a new config does to one entity, as "A new config" in docs/simulation.md has it.
#include <algorithm>
#include <tuple>
#include <utility>

#include "reference/naive_entity.h"

namespace tickwell::reference {
namespace {

template <typename Item>
std::optional<std::size_t> IndexByName(const std::vector<Item>& items, std::string Item::* field,
                                       const std::string& name) {
  const auto found = std::ranges::find(items, name, field);
  if (found == items.end()) return std::nullopt;
  return found - items.begin();
}

std::vector<std::pair<Relation, double>> LimitsOn(const EntityConfig& config,
                                                  const std::string& attribute) {
  std::vector<std::pair<Relation, double>> limits;
  for (const ThresholdConfig& threshold : config.thresholds) {
    if (threshold.attribute == attribute)
      limits.emplace_back(threshold.test->relation, threshold.test->limit);
  }
  return limits;
}

}  // namespace

NaiveEntity NaiveEntity::MigratedTo(const WorldConfig& world,
                                    std::vector<NaiveEvent>& events) const {
  SpawnCommand as_new{.entity_config = config->name};
  for (const AttributeConfig& attribute : AllAttributes(world)) {
    if (values.contains(attribute.name))
      as_new.attributes.push_back({attribute.name, {values.at(attribute.name)}});
  }
  NaiveEntity entity(world, as_new, 0, id, updated_at);
  entity.key = key;
  entity.position = position;
  if (config->simulation_lod && entity.config->simulation_lod) {
    entity.tier = tier;
    entity.pin = pin;
  }
  entity.TakeEffectsOf(*this);
  for (std::size_t rule = 0; rule < entity.runs.size(); ++rule) entity.TakeRunOf(*this, rule);
  for (std::size_t i = 0; i < entity.truths.size(); ++i) {
    const ThresholdConfig& threshold = entity.config->thresholds[i];
    const auto old = IndexByName(config->thresholds, &ThresholdConfig::name, threshold.name);
    if (!old || truths[*old] == entity.truths[i]) continue;
    events.push_back(
        {id, threshold.name, entity.truths[i], entity.values.at(threshold.attribute), updated_at});
  }
  return entity;
}

void NaiveEntity::TakeEffectsOf(const NaiveEntity& old) {
  for (const auto& [old_index, effect] : old.effects) {
    const auto index =
        IndexByName(world_->effects, &EffectConfig::name, old.world_->effects[old_index].name);
    if (!index) continue;
    const double most = world_->effects[*index].max_strength.value_or(effect.strength);
    effects[*index] = {std::min(effect.strength, most), effect.time_left};
  }
}

void NaiveEntity::TakeRunOf(const NaiveEntity& old, std::size_t rule) {
  const auto old_rule = IndexByName(*old.rules, &RuleConfig::target, (*rules)[rule].target);
  if (!old_rule || IsSuspended(rule)) return;
  if (GoesOnAs(rule, old, *old_rule)) {
    runs[rule] = old.runs[*old_rule];
  } else {
    const Micros most = std::max<Micros>((*rules)[rule].tick_interval - 1, 0);
    runs[rule].remainder = std::min(old.runs[*old_rule].remainder, most);
  }
}

bool NaiveEntity::GoesOnAs(std::size_t rule, const NaiveEntity& old, std::size_t old_rule) const {
  const std::string& target = (*rules)[rule].target;
  const auto course = [&](const NaiveEntity& entity, std::size_t i) {
    return std::tuple(entity.ModifiedRate(i), entity.IsSuspended(i),
                      (*entity.rules)[i].tick_interval, entity.Clamp(target, -kInfinity),
                      entity.Clamp(target, kInfinity));
  };
  return !IsChained(rule) && !old.IsChained(old_rule) &&
         course(*this, rule) == course(old, old_rule) &&
         (!old.runs[old_rule].rests || LimitsOn(*config, target) == LimitsOn(*old.config, target));
}

}  // namespace tickwell::reference
