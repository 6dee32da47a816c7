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

}  // namespace

NaiveEntity NaiveEntity::MigratedTo(const WorldConfig& world,
                                    std::vector<NaiveEvent>& events) const {
  NaiveEntity entity(world, {.entity_config = config->name}, 0, id, updated_at);
  entity.is_despawned = false;
  NaiveChanges all{.keeps_ratios = false};
  for (const AttributeConfig& attribute : AllAttributes(world)) {
    const std::string& name = *all.written.insert(attribute.name).first;
    const auto& carried = bases.contains(name) ? bases : values;
    entity.CellToWrite(name) =
        carried.contains(name) ? carried.at(name) : attribute.initial.value_or(0);
  }
  entity.TakeInstancesOf(*this);
  entity.truths.assign(entity.truths.size(), false);
  std::vector<NaiveEvent> none;
  entity.FinishWrite(all, {}, none);
  entity.queue_.clear();
  entity.key = key;
  entity.rolls = rolls;
  entity.position = position;
  entity.route = route;
  if (!entity.config->movement) entity.Stop(updated_at);
  entity.FollowSpeed();
  if (config->simulation_lod && entity.config->simulation_lod) {
    entity.tier = tier;
    entity.pin = pin;
  }
  for (std::size_t rule = 0; rule < entity.runs.size(); ++rule) entity.TakeRunOf(*this, rule);
  const std::size_t first_event = events.size();
  for (std::size_t i = 0; i < entity.truths.size(); ++i) {
    const ThresholdConfig& threshold = entity.config->thresholds[i];
    const auto old = IndexByName(config->thresholds, &ThresholdConfig::name, threshold.name);
    if (!old || truths[*old] == entity.truths[i]) continue;
    events.push_back(
        {id, threshold.name, entity.truths[i], entity.values.at(threshold.attribute), updated_at});
    entity.QueueFor(events.back());
  }
  entity.RunActions(updated_at, events);
  entity.SortEvents(events, first_event);
  return entity;
}

void NaiveEntity::TakeInstancesOf(const NaiveEntity& old) {
  instances.clear();
  NaiveChanges ignored;
  for (std::size_t i = 0; i < old.instances.size(); ++i) {
    const NaiveInstance& was = old.instances[i];
    const auto index = IndexByName(world_->effects, &EffectConfig::name, old.EffectOf(was).name);
    if (!index) continue;
    const EffectConfig& effect = world_->effects[*index];
    const bool is_granted = IsGranted(*world_, effect.name);
    if (IsGranted(*old.world_, effect.name) && !is_granted) continue;
    NaiveInstance instance{*index, was.source, was.strength,
                           is_granted ? std::nullopt : was.time_left,
                           effect.every ? std::min(was.progress, *effect.every - 1) : 0};
    const bool stays_queued =
        effect.stacking == Stacking::kQueue && old.EffectOf(was).stacking == Stacking::kQueue;
    if (stays_queued && !old.IsInFront(i)) *instance.time_left -= *old.instances[i - 1].time_left;
    if (is_granted && !PlacesOf(*index).empty()) instances[PlacesOf(*index).front()].strength = 0;
    Apply(instance, ignored);
  }
  std::multiset<std::string> had(old.config->effects.begin(), old.config->effects.end());
  for (const std::string& name : config->effects) {
    if (had.extract(name).empty())
      Apply({IndexOfEffect(name), "", 1, world_->effects[IndexOfEffect(name)].duration}, ignored);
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
  const auto motion = [&](const NaiveEntity& entity, std::size_t i) {
    return std::tuple(entity.ModifiedRate(i), entity.IsSuspended(i),
                      (*entity.rules)[i].tick_interval, (*entity.rules)[i].per,
                      entity.Clamp(target, -kInfinity), entity.Clamp(target, kInfinity));
  };
  return !IsChained(rule) && !old.IsChained(old_rule) &&
         motion(*this, rule) == motion(old, old_rule) &&
         (!old.runs[old_rule].rests || LimitsOn(target) == old.LimitsOn(target));
}

std::vector<std::pair<Relation, double>> NaiveEntity::LimitsOn(const std::string& attribute) const {
  std::vector<std::pair<Relation, double>> limits;
  const auto add = [&](const AttributeTest& test) {
    if (test.attribute == attribute) limits.emplace_back(test.test->relation, LimitOf(test));
  };
  for (const ThresholdConfig& threshold : config->thresholds) add(TestOf(threshold));
  for (const NaiveInstance& instance : instances)
    std::ranges::for_each(EffectOf(instance).conditions, add);
  return limits;
}

}  // namespace tickwell::reference
