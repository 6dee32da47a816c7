#include "reference/naive_entity.h"

#include <algorithm>
#include <stdexcept>

namespace tickwell::reference {

std::vector<AttributeConfig> AllAttributes(const WorldConfig& world) {
  std::vector<AttributeConfig> all;
  for (const auto* schema : {&world.schemas.vital, &world.schemas.combat, &world.schemas.support})
    all.insert(all.end(), schema->value().begin(), schema->value().end());
  return all;
}

const std::vector<RuleConfig>& RulesOf(const WorldConfig& world, const EntityConfig& config) {
  static const std::vector<RuleConfig> kNoRules;
  if (!config.regeneration) return kNoRules;
  return std::ranges::find(world.regeneration_profiles, config.regeneration->profile,
                           &RegenerationProfile::id)
      ->rules;
}

NaiveEntity::NaiveEntity(const WorldConfig& world, const SpawnCommand& command, std::size_t row,
                         EntityId new_id, Micros now)
    : id(new_id),
      config(&*std::ranges::find(world.entity_configs, command.entity_config, &EntityConfig::name)),
      rules(&RulesOf(world, *config)),
      tier(config->simulation_lod ? Tier::kOff : Tier::kHigh),
      updated_at(now),
      runs(rules->size()),
      truths(config->thresholds.size()),
      world_(&world) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!command.positions[axis].empty()) position[axis] = At(command.positions[axis], row) + 0.0;
  }
  if (!command.keys.empty()) key = command.keys[row];
  std::set<std::string> all;
  for (const AttributeConfig& attribute : AllAttributes(world))
    values[*all.insert(attribute.name).first] = attribute.initial.value_or(0);
  for (const auto& [name, column] : command.attributes) values[name] = At(column, row);
  ClampWritten(all);
  for (std::size_t rule = 0; rule < runs.size(); ++rule) BeginRun(rule);
  CheckThresholds();
}

void NaiveEntity::Update(Micros time, std::vector<NaiveEvent>& events) {
  int cuts = 0;
  while (updated_at < time && !is_despawned) {
    Micros end = time;
    for (const auto& [index, effect] : effects) {
      if (effect.time_left) end = std::min(end, updated_at + *effect.time_left);
    }
    std::optional<Micros> cut;
    for (std::size_t i = 0; i < truths.size() && cuts < 1'000; ++i) {
      if (config->thresholds[i].modifiers.empty() && !config->thresholds[i].despawn) continue;
      if (const auto flip = FirstFlip(i, cut.value_or(end))) cut = flip;
    }
    if (cut) ++cuts;
    UpdateInOnePart(cut.value_or(end), events);
  }
}

void NaiveEntity::Write(const ModifyCommand& command, std::size_t row, Micros now,
                        std::vector<NaiveEvent>& events) {
  std::set<std::string> written;
  for (const auto& [name, column] : command.set)
    values[*written.insert(name).first] = At(column, row);
  for (const auto& [name, column] : command.add)
    values[*written.insert(name).first] += At(column, row);
  ClampWritten(written);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const RuleConfig& rule = (*rules)[i];
    if (written.contains(rule.target) ||
        (rule.UsesRateAttribute() && written.contains(rule.rate_attribute)))
      BeginRun(i);
  }
  ChangeEffects(command);
  for (const std::size_t i : CheckThresholds()) {
    const ThresholdConfig& threshold = config->thresholds[i];
    events.push_back({id, threshold.name, truths[i], values.at(threshold.attribute), now});
  }
}

double NaiveEntity::Rate(std::size_t rule) const {
  return runs[rule].rests ? 0 : ModifiedRate(rule);
}

const AttributeConfig& NaiveEntity::AttributeNamed(const std::string& name) const {
  for (const auto* schema :
       {&world_->schemas.vital, &world_->schemas.combat, &world_->schemas.support}) {
    const auto found = std::ranges::find(schema->value(), name, &AttributeConfig::name);
    if (found != schema->value().end()) return *found;
  }
  throw std::out_of_range(name);
}

double NaiveEntity::Clamp(const std::string& attribute, double value) const {
  const AttributeConfig& bounds = AttributeNamed(attribute);
  if (bounds.clamp && bounds.max) value = std::min(value, *bounds.max);
  if (bounds.clamp && !bounds.max_attribute.empty())
    value = std::min(value, values.at(bounds.max_attribute));
  if (bounds.clamp && bounds.min) value = std::max(value, *bounds.min);
  value = std::clamp(value, -1e40, 1e40);
  return value == 0 ? 0.0 : value;
}

// Adds to `written` the attributes whose maximum is in it.
void NaiveEntity::ClampWritten(std::set<std::string>& written) {
  for (const std::string& name : written) {
    if (AttributeNamed(name).max_attribute.empty()) values[name] = Clamp(name, values[name]);
  }
  for (auto& [name, value] : values) {
    if (written.contains(AttributeNamed(name).max_attribute)) written.insert(name);
    if (written.contains(name)) value = Clamp(name, value);
  }
}

bool NaiveEntity::Holds(const ThresholdConfig& threshold) const {
  const double value = values.at(threshold.attribute);
  const auto [relation, limit] = *threshold.test;
  return (relation == Relation::kBelow && value < limit) ||
         (relation == Relation::kAtMost && value <= limit) ||
         (relation == Relation::kAtLeast && value >= limit) ||
         (relation == Relation::kAbove && value > limit);
}

bool NaiveEntity::IsChained(std::size_t rule) const {
  return (*rules)[rule].UsesRateAttribute() &&
         std::ranges::count(*rules, (*rules)[rule].rate_attribute, &RuleConfig::target) > 0;
}

std::optional<std::size_t> NaiveEntity::UnchainedRuleFor(const std::string& attribute) const {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if ((*rules)[i].target == attribute && !IsChained(i)) return i;
  }
  return std::nullopt;
}

// With their strengths.
std::vector<std::pair<ModifierConfig, double>> NaiveEntity::ModifiersOf(std::size_t rule) const {
  std::vector<std::pair<ModifierConfig, double>> held;
  const auto add = [&](const std::vector<ModifierConfig>& modifiers, double strength) {
    for (const ModifierConfig& modifier : modifiers) {
      if (modifier.target == (*rules)[rule].target) held.emplace_back(modifier, strength);
    }
  };
  for (std::size_t i = 0; i < truths.size(); ++i) {
    if (truths[i]) add(config->thresholds[i].modifiers, 1);
  }
  for (const auto& [index, effect] : effects)
    add(world_->effects[index].modifiers, effect.strength);
  return held;
}

bool NaiveEntity::IsSuspended(std::size_t rule) const {
  return std::ranges::any_of(ModifiersOf(rule),
                             [](const auto& held) { return held.first.suspend; });
}

double NaiveEntity::ModifiedRate(std::size_t rule) const {
  if (IsSuspended(rule)) return 0;
  const RuleConfig& authored = (*rules)[rule];
  double rate = authored.constant_rate;
  if (authored.UsesRateAttribute())
    rate += values.at(authored.rate_attribute) * authored.rate_attribute_scale;
  double scale = 1;
  double bonus = 0;
  for (const auto& [modifier, strength] : ModifiersOf(rule)) {
    scale *= modifier.rate_scale;
    bonus += modifier.rate_bonus * strength;
  }
  return rate * scale + bonus;
}

void NaiveEntity::BeginRun(std::size_t rule) {
  runs[rule] = {.start = values.at((*rules)[rule].target), .remainder = runs[rule].remainder};
}

void NaiveEntity::BeginRuns(const std::vector<ModifierConfig>& modifiers) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (std::ranges::count(modifiers, (*rules)[i].target, &ModifierConfig::target) > 0) BeginRun(i);
  }
}

void NaiveEntity::ApplyRules(Micros time) {
  const Micros delta = time - std::exchange(updated_at, time);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].rests || IsSuspended(i)) continue;
    const RuleConfig& rule = (*rules)[i];
    const Micros total = runs[i].remainder + delta;
    runs[i].remainder = rule.tick_interval > 0 ? total % rule.tick_interval : 0;
    const Micros work = total - runs[i].remainder;
    if (work == 0) continue;
    if (IsChained(i)) BeginRun(i);
    runs[i].applied += work;
    values[rule.target] =
        Clamp(rule.target, runs[i].start + Rate(i) * (static_cast<double>(runs[i].applied) / 1e6));
  }
}

// Nothing for a threshold on a chained rule, or one that does not flip by `until`.
std::optional<Micros> NaiveEntity::FirstFlip(std::size_t threshold, Micros until) const {
  const auto has_flipped_at = [&](Micros time) {
    NaiveEntity trial = *this;
    trial.ApplyRules(time);
    return trial.Holds(config->thresholds[threshold]) != truths[threshold];
  };
  if (!UnchainedRuleFor(config->thresholds[threshold].attribute) || !has_flipped_at(until))
    return std::nullopt;
  for (Micros unchanged = updated_at; until - unchanged > 1;) {
    const Micros middle = unchanged + (until - unchanged) / 2;
    (has_flipped_at(middle) ? until : unchanged) = middle;
  }
  return until;
}

void NaiveEntity::UpdateInOnePart(Micros time, std::vector<NaiveEvent>& events) {
  const NaiveEntity before = *this;
  ApplyRules(time);
  for (const auto& [index, effect] : before.effects) {
    if (!effect.time_left) continue;
    *effects[index].time_left -= time - before.updated_at;
    if (*effects[index].time_left > 0) continue;
    effects.erase(index);
    BeginRuns(world_->effects[index].modifiers);
  }
  std::vector<double> rates;
  rates.reserve(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) rates.push_back(ModifiedRate(i));

  std::multimap<Micros, NaiveEvent> by_time;
  for (const std::size_t i : CheckThresholds()) {
    const ThresholdConfig& threshold = config->thresholds[i];
    const Micros flip = before.FirstFlip(i, time).value_or(time);
    by_time.insert({flip, {id, threshold.name, truths[i], values.at(threshold.attribute), flip}});
    const auto rule = UnchainedRuleFor(threshold.attribute);
    if (rule && (*rules)[*rule].tick_interval == 0 && rates[*rule] * ModifiedRate(*rule) < 0)
      runs[*rule].rests = true;
  }
  for (const auto& [flip, event] : by_time) events.push_back(event);
}

std::vector<std::size_t> NaiveEntity::CheckThresholds() {
  std::vector<std::size_t> flipped;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const ThresholdConfig& threshold = config->thresholds[i];
    if (Holds(threshold) == truths[i]) continue;
    truths[i] = !truths[i];
    flipped.push_back(i);
    BeginRuns(threshold.modifiers);
    if (truths[i] && threshold.despawn) is_despawned = true;
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (IsSuspended(i)) runs[i].remainder = 0;
  }
  return flipped;
}

void NaiveEntity::ChangeEffects(const ModifyCommand& command) {
  const auto index_of = [&](const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(world_->effects, name, &EffectConfig::name) -
                                    world_->effects.begin());
  };
  for (const std::string& name : command.remove_effects) {
    if (effects.erase(index_of(name)) > 0) BeginRuns(world_->effects[index_of(name)].modifiers);
  }
  for (const auto& [name, strength, given_duration] : command.apply_effects) {
    const EffectConfig& authored = world_->effects[index_of(name)];
    const std::optional<Micros> duration = given_duration ? given_duration : authored.duration;
    NaiveEffect& effect = effects.try_emplace(index_of(name), NaiveEffect{0, 0}).first->second;
    effect.strength = authored.max_strength
                          ? std::min(effect.strength + strength, *authored.max_strength)
                          : std::max(effect.strength, strength);
    effect.time_left =
        effect.time_left && duration ? std::max(effect.time_left, duration) : std::nullopt;
    BeginRuns(authored.modifiers);
  }
}

}  // namespace tickwell::reference
