#include "reference/naive_entity.h"

#include <algorithm>
#include <iterator>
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

bool IsStat(const WorldConfig& world, const std::string& attribute) {
  return std::ranges::any_of(world.effects, [&](const EffectConfig& effect) {
    return std::ranges::any_of(effect.modifiers, [&](const ModifierConfig& modifier) {
      return modifier.target == attribute && modifier.ChangesValue();
    });
  });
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
  NaiveChanges changes{.keeps_ratios = false};
  for (const AttributeConfig& attribute : AllAttributes(world)) {
    changes.written.insert(attribute.name);
    values[attribute.name] = attribute.initial.value_or(0);
    if (IsStat(world, attribute.name)) bases[attribute.name] = values[attribute.name];
  }
  for (const auto& [name, column] : command.attributes) CellToWrite(name) = At(column, row);
  for (const std::string& name : config->effects) {
    const std::size_t effect = IndexOfEffect(name);
    Apply({effect, "", 1, world.effects[effect].duration}, changes);
  }
  std::vector<NaiveEvent> none;
  FinishWrite(changes, {}, none);
  queue_.clear();
  Walk(command.walk, row, none);
}

void NaiveEntity::Write(const ModifyCommand& command, std::size_t row, Micros now,
                        std::vector<NaiveEvent>& events) {
  NaiveChanges changes;
  const std::size_t first_event = events.size();
  for (const auto& [name, column] : command.set) changes.sets.emplace_back(name, At(column, row));
  for (const auto& [name, column] : command.add) changes.adds.emplace_back(name, At(column, row));
  RemoveIf(
      [&](const NaiveInstance& instance) {
        return std::ranges::count(command.remove_effects, EffectOf(instance).name) > 0 ||
               (std::ranges::count(command.remove_sources, instance.source) > 0 &&
                !IsGranted(*world_, EffectOf(instance).name));
      },
      changes);
  for (const EffectReduction& reduction : command.reduce_effects) Reduce(reduction, changes);
  for (const auto& [name, strength, duration] : command.apply_effects) {
    const std::size_t effect = IndexOfEffect(name);
    Apply(
        {effect, command.source, strength, duration ? duration : world_->effects[effect].duration},
        changes);
  }
  FinishWrite(changes, {.time = now, .cause_source = command.source}, events);
  RunActions(now, events);
  SortEvents(events, first_event);
}

// The pattern has the time and the cause of the events.
void NaiveEntity::FinishWrite(NaiveChanges changes, const NaiveEvent& pattern,
                              std::vector<NaiveEvent>& events) {
  for (const auto* edits : {&changes.sets, &changes.adds}) {
    for (const auto& [name, number] : *edits) changes.written.insert(name);
  }
  const std::map<std::string, double> before = values;
  Edit(changes, /*of_ratios=*/false);
  for (const auto& [stat, base] : bases) {
    if (changes.written.contains(stat)) WorkOutStat(stat);
  }
  if (changes.keeps_ratios) KeepRatios(before);
  Edit(changes, /*of_ratios=*/true);
  ClampWritten(changes.written);
  FollowSpeed();
  for (const RuleConfig& rule : *rules) {
    if (changes.written.contains(rule.target) ||
        (rule.UsesRateAttribute() && changes.written.contains(rule.rate_attribute)))
      changes.modified.insert(rule.target);
  }
  EndRestsAtMovedLimits(changes);
  BeginRuns(changes.modified);
  std::set<std::string> tested;
  for (const std::size_t i : Check(tested)) {
    const ThresholdConfig& threshold = config->thresholds[i];
    events.push_back({id, threshold.name, truths[i], values.at(threshold.attribute), pattern.time,
                      0, pattern.cause_effect, pattern.cause_source});
    QueueFor(events.back());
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

double& NaiveEntity::CellToWrite(const std::string& attribute) {
  return bases.contains(attribute) ? bases.at(attribute) : values.at(attribute);
}

void NaiveEntity::Edit(const NaiveChanges& changes, bool of_ratios) {
  for (const auto& [name, value] : changes.sets) {
    if (AttributeNamed(name).keep_ratio == of_ratios) CellToWrite(name) = value;
  }
  for (const auto& [name, amount] : changes.adds) {
    if (AttributeNamed(name).keep_ratio == of_ratios)
      CellToWrite(name) = NaiveSum(CellToWrite(name), amount);
  }
}

void NaiveEntity::KeepRatios(const std::map<std::string, double>& before) {
  for (auto& [name, value] : values) {
    if (!AttributeNamed(name).keep_ratio) continue;
    const std::string& maximum = AttributeNamed(name).max_attribute;
    const double from = before.at(maximum);
    const double to = Clamp(maximum, values.at(maximum));
    if (from > 0 && to != from) value = value == from ? to : NaiveTidy(0, (value * to) / from);
  }
}

void NaiveEntity::EndRestsAtMovedLimits(NaiveChanges& changes) const {
  std::vector<AttributeTest> tests;
  for (const ThresholdConfig& threshold : config->thresholds) {
    if (!threshold.modifiers.empty()) tests.push_back(TestOf(threshold));
  }
  for (const NaiveInstance& instance : instances)
    std::ranges::copy(EffectOf(instance).conditions, std::back_inserter(tests));
  for (const AttributeTest& test : tests) {
    const auto rule = UnchainedRuleFor(test.attribute);
    if (rule && runs[*rule].rests && changes.written.contains(test.of))
      changes.modified.insert(test.attribute);
  }
}

double NaiveEntity::LimitOf(const AttributeTest& test) const {
  if (test.of.empty()) return test.test->limit;
  return NaiveTidy(values.at(test.of), test.test->limit * values.at(test.of));
}

bool NaiveEntity::Holds(const AttributeTest& test) const {
  if (!test.has_effect.empty()) return !PlacesOf(IndexOfEffect(test.has_effect)).empty();
  if (!test.lacks_effect.empty()) return PlacesOf(IndexOfEffect(test.lacks_effect)).empty();
  const double value = values.at(test.attribute);
  const Relation relation = test.test->relation;
  const double limit = LimitOf(test);
  return (relation == Relation::kBelow && value < limit) ||
         (relation == Relation::kAtMost && value <= limit) ||
         (relation == Relation::kAtLeast && value >= limit) ||
         (relation == Relation::kAbove && value > limit) ||
         (relation == Relation::kEquals && value == limit) ||
         (relation == Relation::kNotEquals && value != limit);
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
  for (const NaiveInstance& instance : instances) {
    if (instance.is_awake) add(EffectOf(instance).modifiers, instance.strength);
  }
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
  return rate * scale + bonus * (static_cast<double>(authored.per) / 1e6);
}

void NaiveEntity::BeginRun(std::size_t rule) {
  runs[rule] = {.start = values.at((*rules)[rule].target), .remainder = runs[rule].remainder};
}

void NaiveEntity::BeginRuns(const std::set<std::string>& targets) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (targets.contains((*rules)[i].target)) BeginRun(i);
  }
}

std::vector<std::size_t> NaiveEntity::Check(std::set<std::string>& tested) {
  std::vector<std::size_t> flipped;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const ThresholdConfig& threshold = config->thresholds[i];
    if (Holds(TestOf(threshold)) == truths[i]) continue;
    truths[i] = !truths[i];
    flipped.push_back(i);
    for (const ModifierConfig& modifier : threshold.modifiers) BeginRuns({modifier.target});
    if (!threshold.modifiers.empty()) tested.insert(threshold.attribute);
    if (truths[i] && threshold.despawn) is_despawned = true;
  }
  for (NaiveInstance& instance : instances) {
    const std::vector<AttributeTest>& tests = EffectOf(instance).conditions;
    instance.truths.resize(tests.size());
    for (std::size_t i = 0; i < tests.size(); ++i) {
      if (Holds(tests[i]) != instance.truths[i]) tested.insert(tests[i].attribute);
      instance.truths[i] = Holds(tests[i]);
    }
  }
  DecideWhoIsAwake();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (IsSuspended(i)) runs[i].remainder = 0;
  }
  return flipped;
}

}  // namespace tickwell::reference
