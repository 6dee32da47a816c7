#include "engine/operations/migration.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "common/text.h"
#include "engine/base/event_list.h"
#include "engine/entity/advance.h"
#include "engine/entity/flips.h"
#include "engine/entity/restart.h"
#include "engine/entity/write.h"

namespace tickwell {
namespace {

std::string Phrase(Loss loss, const std::string& name, const std::string& entities) {
  switch (loss) {
    case Loss::kAttribute:
      return fmt::format("attribute {} is dropped from {}", name, entities);
    case Loss::kClampedValue:
      return fmt::format("the new bounds of {} clamp its value on {}", name, entities);
    case Loss::kEffect:
      return fmt::format("effect {} is dropped from {}", name, entities);
    case Loss::kStrength:
      return fmt::format("the new `max_strength` of {} weakens it on {}", name, entities);
    case Loss::kInstance:
      return fmt::format("instances of {} no longer fit its stack, and are merged or dropped on {}",
                         name, entities);
    case Loss::kPin:
      return fmt::format("without `simulation_lod` in {}, the pin is dropped from {}", name,
                         entities);
    case Loss::kRoute:
      return fmt::format("without `movement` in {}, the route is dropped from {}", name, entities);
    case Loss::kEntityConfig:
      return fmt::format("entity config {} is gone, but is that of {}", name, entities);
    case Loss::kDespawn:
      return fmt::format("threshold {} would despawn {} at once", name, entities);
  }
  return {};
}

std::vector<std::pair<Relation, double>> TestsOn(const MutableEntity& entity, Slot attribute) {
  std::vector<std::pair<Relation, double>> tests;
  const auto add = [&](const auto& tested) {
    const auto [relation, limit] = ComparisonOf(tested, entity.row, entity.archetype.semantics);
    if (tested.attribute == attribute) tests.emplace_back(relation, limit);
  };
  for (const Threshold& threshold : entity.archetype.thresholds) add(threshold);
  for (const Instance& instance : entity.instances()) {
    for (const Condition& condition : entity.EffectOf(instance).conditions) {
      if (!condition.effect) add(condition);
    }
  }
  return tests;
}

// The starting effects that the new entity config has and the old one lacks, counting repeats.
std::vector<EffectToApply> AddedStartingEffects(const Archetype& old_archetype,
                                                const Archetype& archetype) {
  std::vector<EffectIndex> had = old_archetype.starting_effects;
  std::vector<EffectToApply> added;
  for (const EffectIndex index : archetype.starting_effects) {
    const Effect& effect = archetype.effects[index];
    const auto same = std::ranges::find_if(
        had, [&](EffectIndex old) { return old_archetype.effects[old].name == effect.name; });
    if (same != had.end()) {
      had.erase(same);
    } else {
      added.push_back({&effect, 1, effect.duration});
    }
  }
  return added;
}

// Whether the new rule would go on just as the old one does. Its run then goes on too, so that
// reloading a config changes no bit that it need not.
bool Continues(const MutableEntity& old, const Rule& old_rule, const MutableEntity& migrated,
               const Rule& rule) {
  if (old_rule.chained || rule.chained || old_rule.interval != rule.interval ||
      old_rule.per != rule.per)
    return false;
  // A value rests only for as long as the test that it rests at stays where it is.
  const bool is_stopped = old.view().Anchor(old_rule) == kNever;
  if (is_stopped && TestsOn(old, old_rule.target) != TestsOn(migrated, rule.target)) return false;
  const auto motion = [](const MutableEntity& entity, const Rule& of) {
    const Modification modification = ModificationOf(entity, of, entity.view().Truths());
    const Bounds bounds = of.bounds.For(entity.row);
    return std::tuple(modification.Of(BaseRate(of, entity.row)), modification.suspends, bounds.min,
                      bounds.max);
  };
  return motion(old, old_rule) == motion(migrated, rule);
}

}  // namespace

bool Losses::AreOnlyClampedValues() const {
  return std::ranges::all_of(
      tallies_, [](const auto& entry) { return entry.first.first == Loss::kClampedValue; });
}

Status Losses::Check(std::string_view field, bool is_accepted, std::string_view flag) const {
  if (tallies_.empty()) return {};
  const bool cost_entities = tallies_.rbegin()->first.first >= Loss::kEntityConfig;
  if (is_accepted && !cost_entities) return {};
  std::string message;
  for (const std::string& loss : Describe()) message += fmt::format("{}: {}\n", field, loss);
  message +=
      cost_entities
          ? "That would lose entities; despawn or change them first"
          : fmt::format("That would lose data; change those entities first, or set `{}`", flag);
  return {StatusCode::kFailedPrecondition, message};
}

std::vector<std::string> Losses::Describe() const {
  std::vector<std::string> lines;
  for (const auto& [loss, tally] : tallies_) {
    const std::uint64_t id = ToNumber(tally.example);
    const std::string entities = tally.entities == 1
                                     ? fmt::format("entity {}", id)
                                     : fmt::format("{} entities, such as {}", tally.entities, id);
    lines.push_back(Phrase(loss.first, Quoted(loss.second), entities));
  }
  return lines;
}

EntityMigrator::EntityMigrator(const CompiledConfig& old_config, const Archetype& old_archetype,
                               const CompiledConfig& new_config, const Archetype& new_archetype)
    : old_config_(old_config),
      new_config_(new_config),
      new_archetype_(new_archetype),
      old_slots_(new_archetype.initial.size()),
      added_effects_(AddedStartingEffects(old_archetype, new_archetype)) {
  for (Slot slot = 0; slot < old_archetype.initial.size(); ++slot) {
    const auto new_slot = new_config.attributes.Find(old_config.attributes.names()[slot]);
    if (new_slot && new_archetype.has_attributes) {
      old_slots_[*new_slot] = slot;
    } else {
      dropped_slots_.push_back(slot);
    }
  }
  for (const Threshold& threshold : new_archetype.thresholds) {
    const auto old = std::ranges::find(old_archetype.thresholds, threshold.name, &Threshold::name);
    old_thresholds_.emplace_back();
    if (old != old_archetype.thresholds.end())
      old_thresholds_.back() = old - old_archetype.thresholds.begin();
  }
}

void EntityMigrator::Migrate(const MutableEntity& old, EntityRecord& record, Losses& losses,
                             std::vector<Event>& events) const {
  // The caller decides on the tier, the pin and the key.
  auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] = record;
  archetype = &new_archetype_;
  cells.assign(new_archetype_.column_count, 0);
  updated_at = old.updated_at;
  dice = *old.dice;
  MutableEntity migrated = record.Edit();
  migrated.row.set_id(old.row.id());
  CarryInstances(old, instances, losses);
  CarryValues(old, migrated, losses);
  CarryRoute(old, migrated, losses);
  CarryRuns(old, migrated);
  CheckThresholds(old, migrated, losses, events);
  SetDerivedCells(migrated);
}

// A stat's base is carried, and its value follows from the instances that it now has.
void EntityMigrator::CarryValues(const MutableEntity& old, const MutableEntity& migrated,
                                 Losses& losses) const {
  const Row row = migrated.row;
  for (const Slot slot : dropped_slots_) {
    losses.Add(Loss::kAttribute, old_config_.attributes.names()[slot], row.id());
  }
  if (!new_archetype_.has_attributes) return;
  const AttributeCatalog& attributes = new_config_.attributes;
  for (const Slot slot : attributes.clamp_order()) {
    const std::optional<Slot> old_slot = old_slots_[slot];
    const double value = old_slot ? BaseValueOf(old, *old_slot) : new_archetype_.initial[slot];
    const double clamped = attributes[slot].bounds.For(row).Clamp(value);
    if (old_slot && clamped != value)
      losses.Add(Loss::kClampedValue, attributes.names()[slot], row.id());
    row[attributes.ColumnToWrite(slot)] = clamped;
    const auto stat = std::ranges::find(new_archetype_.stats, slot, &Stat::slot);
    if (stat != new_archetype_.stats.end())
      WorkOutStat(*stat, new_archetype_, migrated.instances(), row);
  }
}

double EntityMigrator::BaseValueOf(const MutableEntity& old, Slot slot) const {
  const std::optional<Column> base = old_config_.attributes[slot].base_column;
  return base ? old.row[*base] : old.view().Value(slot);
}

// Applies each instance afresh under the new stacking, oldest first, with all its state. An effect
// that has not changed ends up with the same instances.
void EntityMigrator::CarryInstances(const MutableEntity& old, InstanceList& instances,
                                    Losses& losses) const {
  instances.Clear();
  for (std::size_t i = 0; i < old.instances().size(); ++i) CarryInstance(old, i, instances, losses);
  for (const EffectToApply& added : added_effects_) {
    const bool pushes_one_out = ApplyEffect(instances, added, {}, old.updated_at).has_value();
    if (pushes_one_out) losses.Add(Loss::kInstance, added.effect->name, old.row.id());
  }
}

void EntityMigrator::CarryInstance(const MutableEntity& old, std::size_t index,
                                   InstanceList& instances, Losses& losses) const {
  const Instance& instance = old.instances()[index];
  const Effect& old_effect = old.EffectOf(instance);
  const auto lose = [&](Loss loss) { losses.Add(loss, old_effect.name, old.row.id()); };
  const Effect* effect = new_config_.EffectNamed(old_effect.name);
  // No beat would take away what is no longer granted.
  if (old_effect.is_granted && (effect == nullptr || !effect->is_granted)) return;
  if (effect == nullptr) {
    lose(Loss::kEffect);
    return;
  }
  if (instance.strength > effect->max_strength.value_or(instance.strength)) lose(Loss::kStrength);
  // Outside a queue, one that waited in a queue keeps its end.
  std::optional<Micros> time_left = OwnTimeLeft(old, index);
  if (time_left && effect->stacking != Stacking::kQueue)
    time_left = instance.ends_at() - old.updated_at;
  if (effect->is_granted) time_left.reset();
  const Micros progress =
      std::min(instance.ProgressAt(old_effect, old.updated_at), effect->every.value_or(1) - 1);
  const std::size_t count = instances.items().size();
  ApplyEffect(instances, {effect, instance.strength, time_left}, instance.source, old.updated_at,
              progress);
  if (instances.items().size() == count) lose(Loss::kInstance);
}

void EntityMigrator::CarryRoute(const MutableEntity& old, MutableEntity& migrated,
                                Losses& losses) const {
  const bool goes_on = old.walks() && new_archetype_.movement;
  if (old.walks() && !goes_on) losses.Add(Loss::kRoute, old.archetype.name, old.row.id());
  *migrated.position = goes_on ? *old.position : old.PresentPosition();
  *migrated.route = goes_on ? *old.route : Route();
  if (goes_on) FollowSpeed(migrated);
}

void EntityMigrator::CarryRuns(const MutableEntity& old, MutableEntity& migrated) const {
  for (const Rule& rule : new_archetype_.rules) {
    if (!rule.anchor_column) continue;
    const Rule* old_rule = OldRuleFor(old, rule);
    const Micros remainder = old_rule != nullptr ? old.view().Remainder(*old_rule) : 0;
    // Only progress toward an interval carries over, and so less than a whole one.
    const Micros kept = std::min(remainder, std::max<Micros>(rule.interval - 1, 0));
    migrated.row.set_time(*rule.anchor_column, migrated.updated_at - kept);
  }
  // Only now can values be read, and the instances that this wakes go into the new runs.
  CheckConditions(migrated);
  BeginRuns(migrated, RuleSet().set());
  for (const Rule& rule : new_archetype_.rules) {
    const Rule* old_rule = OldRuleFor(old, rule);
    if (old_rule == nullptr || !Continues(old, *old_rule, migrated, rule)) continue;
    migrated.row.attribute(rule.target) = old.row.attribute(old_rule->target);
    migrated.row[*rule.anchor_column] = old.row[*old_rule->anchor_column];
  }
}

void EntityMigrator::CheckThresholds(const MutableEntity& old, MutableEntity& migrated,
                                     Losses& losses, std::vector<Event>& events) const {
  const ThresholdSet before = old.view().Truths();
  const ThresholdSet after = migrated.view().Truths();
  const std::size_t first_event = events.size();
  for (std::size_t i = 0; i < new_archetype_.thresholds.size(); ++i) {
    const Threshold& threshold = new_archetype_.thresholds[i];
    if (threshold.despawn && after[i]) {
      losses.Add(Loss::kDespawn, threshold.name, migrated.row.id());
    } else if (old_thresholds_[i] && before[*old_thresholds_[i]] != after[i]) {
      ReportFlip(migrated, threshold, migrated.updated_at, migrated.updated_at, events);
    }
  }
  RunActionsAndReport(migrated, migrated.updated_at, events);
  const std::span<Event> raised = std::span(events).subspan(first_event);
  SortEvents(raised);
  if (migrated.is_despawned)
    losses.Add(Loss::kDespawn, new_archetype_.thresholds[raised.back().config_index].name,
               migrated.row.id());
}

const Rule* EntityMigrator::OldRuleFor(const MutableEntity& old, const Rule& rule) const {
  const std::optional<Slot> old_slot = old_slots_[rule.target];
  return old_slot ? old.archetype.RuleFor(*old_slot) : nullptr;
}

WorldMigrator::WorldMigrator(const WorldImpl& old, const CompiledConfig& config) : old_(old) {
  for (const Archetype& old_archetype : old.config.archetypes) {
    auto& migrator = migrators_.emplace_back();
    if (const Archetype* archetype = config.ArchetypeNamed(old_archetype.name))
      migrator.emplace(old.config, old_archetype, config, *archetype);
  }
}

bool WorldMigrator::Migrate(MutableEntity& present, EntityRecord& record, Losses& losses,
                            std::vector<Event>& events) const {
  const std::optional<EntityMigrator>& migrator = migrators_[present.archetype.index];
  if (!migrator) {
    losses.Add(Loss::kEntityConfig, present.archetype.name, present.row.id());
    return false;
  }
  SkipTime(present, old_.time);  // Only a frozen entity is still behind.
  migrator->Migrate(present, record, losses, events);
  record.key = old_.entities.keys().Of(present.row.id());
  CarryTier(present, record, losses, events);
  return true;
}

void WorldMigrator::CarryTier(MutableEntity& present, EntityRecord& record, Losses& losses,
                              std::vector<Event>& events) const {
  const Archetype& old_archetype = present.archetype;
  const EntityId id = present.row.id();
  const Tier old_tier = old_.entities[id].cohort.tier;
  // One that gains the LOD trait starts as a new entity would.
  record.tier = old_archetype.lod ? old_tier : Tier::kOff;
  record.pin = old_.lod.PinOf(old_archetype, id);
  if (!record.archetype->lod) record.tier = Tier::kHigh;
  if (!record.archetype->lod && std::exchange(record.pin, std::nullopt))
    losses.Add(Loss::kPin, old_archetype.name, id);
  if (record.tier == old_tier) return;
  Event& change = present.Raise(EventType::kTierChanged, old_.time, events);
  change.previous_tier = old_tier;
  change.tier = record.tier;
}

}  // namespace tickwell
