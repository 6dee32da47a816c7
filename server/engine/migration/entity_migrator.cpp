#include "engine/migration/entity_migrator.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/regeneration/advance.h"
#include "engine/regeneration/restart.h"
#include "engine/regeneration/threshold_check.h"

namespace tickwell {
namespace {

std::vector<std::pair<Relation, double>> TestsOn(const EntityTemplate& kind, Slot attribute) {
  std::vector<std::pair<Relation, double>> tests;
  for (const Threshold& threshold : kind.thresholds) {
    if (threshold.attribute == attribute)
      tests.emplace_back(threshold.test.relation, threshold.test.limit);
  }
  return tests;
}

// Whether the new rule would go on just as the old one does. Its run then goes on too, so that
// reloading a config changes no bit that it need not.
bool Continues(const Subject& old, const Rule& old_rule, const Subject& subject, const Rule& rule) {
  if (old_rule.chained || rule.chained || old_rule.interval != rule.interval) return false;
  // A value rests only for as long as the threshold that it rests at stays where it is.
  const bool is_stopped = old.state().Anchor(old_rule) == kNever;
  if (is_stopped && TestsOn(old.kind, old_rule.target) != TestsOn(subject.kind, rule.target))
    return false;
  const auto course = [](const Subject& entity, const Rule& of) {
    const Modification modification = ModificationOf(entity, of, entity.state().Truths());
    const Bounds bounds = of.bounds.For(entity.row);
    return std::tuple(modification.Of(BaseRate(of, entity.row)), modification.suspends, bounds.min,
                      bounds.max);
  };
  return course(old, old_rule) == course(subject, rule);
}

}  // namespace

EntityMigrator::EntityMigrator(const CompiledConfig& old_config, const EntityTemplate& old_kind,
                               const CompiledConfig& new_config, const EntityTemplate& new_kind)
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

void EntityMigrator::Migrate(const Subject& old, EntityRecord& record, Losses& losses,
                             std::vector<Event>& events) const {
  record.kind = &new_kind_;
  record.cells.assign(new_kind_.column_count, 0);
  Subject subject{new_kind_, record.row(), &record.effects, old.updated_at};
  subject.row.set_id(old.row.id());
  subject.row.set_position(old.row.position());
  CarryValues(old, subject.row, losses);
  CarryEffects(old, record.effects, losses);
  CarryRuns(old, subject);
  CheckThresholds(old, subject, losses, events);
  if (new_kind_.stamp_column) subject.row.set_time(*new_kind_.stamp_column, subject.updated_at);
  if (new_kind_.wake_column) subject.row.set_time(*new_kind_.wake_column, NextWake(subject));
}

void EntityMigrator::CarryValues(const Subject& old, Row row, Losses& losses) const {
  for (const Slot slot : dropped_slots_) {
    losses.Add(Loss::kAttribute, old_config_.attributes.names()[slot], row.id());
  }
  if (!new_kind_.has_attributes) return;
  const AttributeCatalog& attributes = new_config_.attributes;
  for (const Slot slot : attributes.clamp_order()) {
    const std::optional<Slot> old_slot = old_slots_[slot];
    const double value = old_slot ? old.state().Value(*old_slot) : new_kind_.initial[slot];
    row.attribute(slot) = attributes[slot].bounds.For(row).Clamp(value);
    if (old_slot && row.attribute(slot) != value)
      losses.Add(Loss::kClampedValue, attributes.names()[slot], row.id());
  }
}

// Each keeps its end, and its strength as far as the new bound allows.
void EntityMigrator::CarryEffects(const Subject& old, ActiveEffects& effects,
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

void EntityMigrator::CarryRuns(const Subject& old, const Subject& subject) const {
  for (const Rule& rule : new_kind_.rules) {
    if (!rule.anchor_column) continue;
    const Rule* old_rule = OldRuleFor(old, rule);
    const Micros remainder = old_rule != nullptr ? old.state().Remainder(*old_rule) : 0;
    // Only progress toward an interval carries over, and so less than a whole one.
    const Micros kept = std::min(remainder, std::max<Micros>(rule.interval - 1, 0));
    subject.row.set_time(*rule.anchor_column, subject.updated_at - kept);
  }
  BeginRuns(subject, RuleSet().set());
  for (const Rule& rule : new_kind_.rules) {
    const Rule* old_rule = OldRuleFor(old, rule);
    if (old_rule == nullptr || !Continues(old, *old_rule, subject, rule)) continue;
    subject.row.attribute(rule.target) = old.row.attribute(old_rule->target);
    subject.row[*rule.anchor_column] = old.row[*old_rule->anchor_column];
  }
}

void EntityMigrator::CheckThresholds(const Subject& old, Subject& subject, Losses& losses,
                                     std::vector<Event>& events) const {
  const ThresholdSet before = old.state().Truths();
  const ThresholdSet after = subject.state().Truths();
  for (std::size_t i = 0; i < new_kind_.thresholds.size(); ++i) {
    const Threshold& threshold = new_kind_.thresholds[i];
    if (threshold.despawn && after[i]) {
      losses.Add(Loss::kDespawn, threshold.name, subject.row.id());
    } else if (old_thresholds_[i] && before[*old_thresholds_[i]] != after[i]) {
      ReportFlip(subject, threshold, subject.updated_at, subject.updated_at, events);
    }
  }
}

const Rule* EntityMigrator::OldRuleFor(const Subject& old, const Rule& rule) const {
  const std::optional<Slot> old_slot = old_slots_[rule.target];
  return old_slot ? old.kind.RuleFor(*old_slot) : nullptr;
}

}  // namespace tickwell
