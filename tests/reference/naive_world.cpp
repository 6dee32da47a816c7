#include "reference/naive_world.h"

#include <algorithm>
#include <set>

#include "reference/naive_lod.h"

namespace tickwell::reference {
namespace {

double At(const std::vector<double>& column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

bool Holds(const NaiveEntity& entity, const ThresholdConfig& threshold) {
  const double value = entity.values.at(threshold.attribute);
  const auto [relation, limit] = *threshold.test;
  return (relation == Relation::kBelow && value < limit) ||
         (relation == Relation::kAtMost && value <= limit) ||
         (relation == Relation::kAtLeast && value >= limit) ||
         (relation == Relation::kAbove && value > limit);
}

bool IsChained(const NaiveEntity& entity, const RuleConfig& rule) {
  return rule.UsesRateAttribute() &&
         std::ranges::count(*entity.rules, rule.rate_attribute, &RuleConfig::target) > 0;
}

void BeginRun(NaiveEntity& entity, std::size_t rule) {
  entity.runs[rule].start = entity.values.at((*entity.rules)[rule].target);
  entity.runs[rule].applied = 0;
}

template <typename TimeOf>
void CheckThresholds(NaiveEntity& entity, std::uint64_t tick, const TimeOf& time_of,
                     std::vector<NaiveEvent>& events) {
  std::multimap<Micros, NaiveEvent> raised;
  for (std::size_t i = 0; i < entity.truths.size(); ++i) {
    const ThresholdConfig& threshold = entity.config->thresholds[i];
    const bool holds = Holds(entity, threshold);
    if (holds == entity.truths[i]) continue;
    entity.truths[i] = holds;
    const Micros time = time_of(threshold);
    raised.insert(
        {time,
         {entity.id, threshold.name, holds, entity.values.at(threshold.attribute), time, tick}});
  }
  for (const auto& [time, event] : raised) events.push_back(event);
}

}  // namespace

NaiveWorld::NaiveWorld(const WorldConfig& config) : config_(config) {
  for (const auto& schema : {config.schemas.vital, config.schemas.combat, config.schemas.support}) {
    for (const AttributeConfig& attribute : schema.value()) attributes_[attribute.name] = attribute;
  }
}

void NaiveWorld::Spawn(const SpawnCommand& command) {
  static const std::vector<RuleConfig> no_rules;
  const EntityConfig& config =
      *std::ranges::find(config_.entity_configs, command.entity_config, &EntityConfig::name);
  for (std::size_t row = 0; row < command.count; ++row) {
    NaiveEntity entity{.id = EntityId{next_id_++},
                       .config = &config,
                       .rules = &no_rules,
                       .tier = config.simulation_lod ? Tier::kOff : Tier::kHigh,
                       .updated_at = time_};
    for (const auto& [name, attribute] : attributes_)
      entity.values[name] = Clamp(name, attribute.initial.value_or(0));
    for (const auto& [name, values] : command.attributes)
      entity.values[name] = Clamp(name, At(values, row));
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (!command.positions[axis].empty())
        entity.position[axis] = At(command.positions[axis], row) + 0.0;
    }
    if (config.regeneration) {
      entity.rules = &std::ranges::find(config_.regeneration_profiles, config.regeneration->profile,
                                        &RegenerationProfile::id)
                          ->rules;
    }
    for (const RuleConfig& rule : *entity.rules)
      entity.runs.push_back({entity.values.at(rule.target)});
    for (const ThresholdConfig& threshold : config.thresholds)
      entity.truths.push_back(Holds(entity, threshold));
    entities_[entity.id] = entity;
  }
}

void NaiveWorld::Despawn(const DespawnCommand& command) {
  for (const EntityId id : command.ids) entities_.erase(id);
}

std::vector<NaiveEvent> NaiveWorld::Modify(const ModifyCommand& command) {
  std::vector<NaiveEvent> events;
  for (std::size_t row = 0; row < command.ids.size(); ++row) {
    NaiveEntity& entity = entities_.at(command.ids[row]);
    const auto& lod = entity.config->simulation_lod;
    if (!lod || lod->catch_up_on_write) Update(entity, time_, events);
    Write(entity, command, row, events);
  }
  return events;
}

void NaiveWorld::Move(const MoveCommand& command) {
  for (std::size_t row = 0; row < command.ids.size(); ++row) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (command.positions[axis].empty()) continue;
      entities_.at(command.ids[row]).position[axis] = At(command.positions[axis], row) + 0.0;
    }
  }
}

void NaiveWorld::UpdateViewers(const UpdateViewersCommand& command) {
  for (const std::string& name : command.remove) viewers_.erase(name);
  for (const Viewer& viewer : command.set) viewers_[viewer.name] = viewer.position;
}

void NaiveWorld::PinLod(const PinLodCommand& command) {
  for (const EntityId id : command.ids) entities_.at(id).pin = command.tier;
}

std::vector<NaiveEvent> NaiveWorld::Step(const StepCommand& command) {
  std::vector<NaiveEvent> events;
  for (std::uint32_t frame = 0; frame < command.frames; ++frame) {
    const std::uint64_t by_rate =
        (tick_ + 1) * 1'000'000 / config_.tick_rate - tick_ * 1'000'000 / config_.tick_rate;
    RunFrame(command.delta.value_or(static_cast<Micros>(by_rate)), events);
  }
  return events;
}

NaiveEntity NaiveWorld::Projected(NaiveEntity entity) const {
  std::vector<NaiveEvent> ignored;
  Update(entity, time_, ignored);
  return entity;
}

double NaiveWorld::Rate(const NaiveEntity& entity, const RuleConfig& rule) {
  if (!rule.UsesRateAttribute()) return rule.constant_rate;
  return rule.constant_rate + entity.values.at(rule.rate_attribute) * rule.rate_attribute_scale;
}

double NaiveWorld::Clamp(const std::string& attribute, double value) const {
  const AttributeConfig& config = attributes_.at(attribute);
  if (config.clamp)
    value = std::clamp(value, config.min.value_or(-1e40), config.max.value_or(1e40));
  value = std::clamp(value, -1e40, 1e40);
  return value == 0 ? 0.0 : value;
}

void NaiveWorld::ApplyRules(NaiveEntity& entity, Micros time) const {
  const Micros delta = time - entity.updated_at;
  entity.updated_at = time;
  for (std::size_t i = 0; i < entity.runs.size(); ++i) {
    const RuleConfig& rule = (*entity.rules)[i];
    NaiveRun& run = entity.runs[i];
    const Micros total = run.remainder + delta;
    run.remainder = rule.tick_interval > 0 ? total % rule.tick_interval : 0;
    const Micros work = total - run.remainder;
    if (work == 0) continue;
    if (IsChained(entity, rule)) BeginRun(entity, i);
    run.applied += work;
    entity.values[rule.target] = Clamp(
        rule.target, run.start + Rate(entity, rule) * (static_cast<double>(run.applied) / 1e6));
  }
}

// By bisection over trial updates, which knows nothing of the formula.
Micros NaiveWorld::FirstMomentOfChange(const NaiveEntity& before, const ThresholdConfig& threshold,
                                       Micros time) const {
  if (IsChained(before,
                *std::ranges::find(*before.rules, threshold.attribute, &RuleConfig::target)))
    return time;
  Micros unchanged = before.updated_at;
  while (time - unchanged > 1) {
    NaiveEntity trial = before;
    ApplyRules(trial, unchanged + (time - unchanged) / 2);
    (Holds(trial, threshold) == Holds(before, threshold) ? unchanged : time) = trial.updated_at;
  }
  return time;
}

void NaiveWorld::Update(NaiveEntity& entity, Micros time, std::vector<NaiveEvent>& events) const {
  if (time <= entity.updated_at) return;
  const NaiveEntity before = entity;
  ApplyRules(entity, time);
  CheckThresholds(
      entity, tick_,
      [&](const ThresholdConfig& threshold) {
        return FirstMomentOfChange(before, threshold, time);
      },
      events);
}

void NaiveWorld::Write(NaiveEntity& entity, const ModifyCommand& command, std::size_t row,
                       std::vector<NaiveEvent>& events) const {
  std::set<std::string> written;
  for (const auto& [name, values] : command.set)
    entity.values[*written.insert(name).first] = At(values, row);
  for (const auto& [name, values] : command.add)
    entity.values[*written.insert(name).first] += At(values, row);
  for (const std::string& name : written) entity.values[name] = Clamp(name, entity.values[name]);
  for (std::size_t i = 0; i < entity.runs.size(); ++i) {
    const RuleConfig& rule = (*entity.rules)[i];
    if (written.contains(rule.target) ||
        (rule.UsesRateAttribute() && written.contains(rule.rate_attribute)))
      BeginRun(entity, i);
  }
  CheckThresholds(entity, tick_, [&](const ThresholdConfig&) { return time_; }, events);
}

void NaiveWorld::RunFrame(Micros delta, std::vector<NaiveEvent>& events) {
  const Micros start = time_;
  ++tick_;
  time_ += delta;
  std::map<EntityId, Tier> tiers_before;
  for (const auto& [id, entity] : entities_) tiers_before[id] = entity.tier;
  Classify(entities_, viewers_);
  for (auto& [id, entity] : entities_) {
    if (IsFrozen(entity)) {
      Update(entity, start, events);
      entity.updated_at = time_;
    } else if (entity.tier != tiers_before[id] || IsDue(entity, start, time_)) {
      Update(entity, time_, events);
    }
  }
}

}  // namespace tickwell::reference
