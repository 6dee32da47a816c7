#include "engine/operations/migration/entity_migrator.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/entity/advance.h"
#include "engine/entity/restart.h"
#include "engine/entity/threshold_check.h"

namespace tickwell {
namespace {

std::vector<std::pair<Relation, double>> TestsOn(const Archetype& kind, Slot attribute) {
  std::vector<std::pair<Relation, double>> tests;
  for (const Threshold& threshold : kind.thresholds) {
    if (threshold.attribute == attribute)
      tests.emplace_back(threshold.test.relation, threshold.test.limit);
  }
  return tests;
}

// Whether the new rule would go on just as the old one does. Its run then goes on too, so that
// reloading a config changes no bit that it need not.
bool Continues(const MutableEntity& old, const Rule& old_rule, const MutableEntity& migrated,
               const Rule& rule) {
  if (old_rule.chained || rule.chained || old_rule.interval != rule.interval) return false;
  // A value rests only for as long as the threshold that it rests at stays where it is.
  const bool is_stopped = old.view().Anchor(old_rule) == kNever;
  if (is_stopped && TestsOn(old.kind, old_rule.target) != TestsOn(migrated.kind, rule.target))
    return false;
  const auto course = [](const MutableEntity& entity, const Rule& of) {
    const Modification modification = ModificationOf(entity, of, entity.view().Truths());
    const Bounds bounds = of.bounds.For(entity.row);
    return std::tuple(modification.Of(BaseRate(of, entity.row)), modification.suspends, bounds.min,
                      bounds.max);
  };
  return course(old, old_rule) == course(migrated, rule);
}

}  // namespace

EntityMigrator::EntityMigrator(const CompiledConfig& old_config, const Archetype& old_kind,
                               const CompiledConfig& new_config, const Archetype& new_kind)
    : old_config_(old_config),
      new_config_(new_config),
      new_kind_(new_kind),
      old_slots_(new_kind.initial.size()) {
  for (Slot slot = 0; slot < old_kind.initial.size(); ++slot) {
    const auto new_slot = new_config.attributes.Find(old_config.attributes.names()[slot]);
    if (new_slot && new_kind.has_attributes) {
      old_slots_[*new_slot] = slot;
    } else {
      dropped_slots_.push_back(slot);
    }
  }
  for (const Threshold& threshold : new_kind.thresholds) {
    const auto old = std::ranges::find(old_kind.thresholds, threshold.name, &Threshold::name);
    old_thresholds_.emplace_back();
    if (old != old_kind.thresholds.end())
      old_thresholds_.back() = old - old_kind.thresholds.begin();
  }
}

void EntityMigrator::Migrate(const MutableEntity& old, EntityRecord& record, Losses& losses,
                             std::vector<Event>& events) const {
  // The caller decides on the tier, the pin and the key.
  auto& [kind, cells, updated_at, effects, tier, pin, key] = record;
  kind = &new_kind_;
  cells.assign(new_kind_.column_count, 0);
  updated_at = old.updated_at;
  MutableEntity migrated = record.Edit();
  migrated.row.set_id(old.row.id());
  migrated.row.set_position(old.row.position());
  CarryValues(old, migrated.row, losses);
  CarryEffects(old, effects, losses);
  CarryRuns(old, migrated);
  CheckThresholds(old, migrated, losses, events);
  SetDerivedCells(migrated);
}

void EntityMigrator::CarryValues(const MutableEntity& old, Row row, Losses& losses) const {
  for (const Slot slot : dropped_slots_) {
    losses.Add(Loss::kAttribute, old_config_.attributes.names()[slot], row.id());
  }
  if (!new_kind_.has_attributes) return;
  const AttributeCatalog& attributes = new_config_.attributes;
  for (const Slot slot : attributes.clamp_order()) {
    const std::optional<Slot> old_slot = old_slots_[slot];
    const double value = old_slot ? old.view().Value(*old_slot) : new_kind_.initial[slot];
    row.attribute(slot) = attributes[slot].bounds.For(row).Clamp(value);
    if (old_slot && row.attribute(slot) != value)
      losses.Add(Loss::kClampedValue, attributes.names()[slot], row.id());
  }
}

// Each keeps its end, and its strength as far as the new bound allows.
void EntityMigrator::CarryEffects(const MutableEntity& old, ActiveEffects& effects,
                                  Losses& losses) const {
  effects.clear();
  for (const auto& [old_effect, strength, ends_at] : old.active_effects()) {
    const auto effect = std::ranges::find(new_config_.effects, old_effect->name, &Effect::name);
    if (effect == new_config_.effects.end()) {
      losses.Add(Loss::kEffect, old_effect->name, old.row.id());
    } else {
      if (strength > effect->max_strength.value_or(strength))
        losses.Add(Loss::kStrength, old_effect->name, old.row.id());
      ApplyEffect(effects, {&*effect, strength, ends_at});
    }
  }
}

void EntityMigrator::CarryRuns(const MutableEntity& old, const MutableEntity& migrated) const {
  for (const Rule& rule : new_kind_.rules) {
    if (!rule.anchor_column) continue;
    const Rule* old_rule = OldRuleFor(old, rule);
    const Micros remainder = old_rule != nullptr ? old.view().Remainder(*old_rule) : 0;
    // Only progress toward an interval carries over, and so less than a whole one.
    const Micros kept = std::min(remainder, std::max<Micros>(rule.interval - 1, 0));
    migrated.row.set_time(*rule.anchor_column, migrated.updated_at - kept);
  }
  BeginRuns(migrated, RuleSet().set());
  for (const Rule& rule : new_kind_.rules) {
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
  for (std::size_t i = 0; i < new_kind_.thresholds.size(); ++i) {
    const Threshold& threshold = new_kind_.thresholds[i];
    if (threshold.despawn && after[i]) {
      losses.Add(Loss::kDespawn, threshold.name, migrated.row.id());
    } else if (old_thresholds_[i] && before[*old_thresholds_[i]] != after[i]) {
      ReportFlip(migrated, threshold, migrated.updated_at, migrated.updated_at, events);
    }
  }
}

const Rule* EntityMigrator::OldRuleFor(const MutableEntity& old, const Rule& rule) const {
  const std::optional<Slot> old_slot = old_slots_[rule.target];
  return old_slot ? old.kind.RuleFor(*old_slot) : nullptr;
}

}  // namespace tickwell
