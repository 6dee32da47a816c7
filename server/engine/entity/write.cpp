#include "engine/entity/write.h"

#include <algorithm>
#include <array>

#include "engine/entity/flips.h"
#include "engine/entity/restart.h"
#include "engine/entity/stacking.h"
#include "engine/types.h"

namespace tickwell {
namespace {

RuleSet RulesThatRead(const Archetype& archetype, const SlotSet& slots) {
  RuleSet rules;
  RuleSet next = 1;
  for (const Rule& rule : archetype.rules) {
    if (slots[rule.target] || (rule.rate_attribute && slots[*rule.rate_attribute])) rules |= next;
    next <<= 1;
  }
  return rules;
}

// The rules that rest at a limit which a write to these attributes moves.
RuleSet RestsEndedBy(const MutableEntity& entity, const SlotSet& slots) {
  const Archetype& archetype = entity.archetype;
  RuleSet rules;
  if (!archetype.has_moving_limits || !archetype.semantics.moved_limit_ends_rest) return rules;
  const auto add = [&](const auto& test) {
    const Rule* rule = test.of && slots[*test.of] ? archetype.RunFor(test.attribute) : nullptr;
    if (rule != nullptr && entity.view().Anchor(*rule) == kNever)
      rules |= archetype.RulesFor(test.attribute);
  };
  for (const Threshold& threshold : archetype.thresholds) {
    if (!threshold.modifiers.empty()) add(threshold);
  }
  for (const Instance& instance : entity.instances())
    std::ranges::for_each(entity.EffectOf(instance).conditions, add);
  return rules;
}

void AddToCell(const MutableEntity& entity, Column column, double amount) {
  entity.row[column] = Sum(entity.row[column], amount, entity.archetype.semantics.tidy_below);
}

bool MayMoveAThreshold(const Archetype& archetype, const SlotSet& slots, RuleSet restarted) {
  return std::ranges::any_of(archetype.thresholds, [&](const Threshold& threshold) {
    return slots[threshold.attribute] || (threshold.of && slots[*threshold.of]) ||
           (restarted & archetype.RulesFor(threshold.attribute)).any();
  });
}

void WorkOutStats(const MutableEntity& entity, const SlotSet& slots) {
  for (const Stat& stat : entity.archetype.stats) {
    if (!slots[stat.slot]) continue;
    WorkOutStat(stat, entity.archetype, entity.instances(), entity.row);
    for (const SlotBounds& bounded : stat.bounded) bounded.Clamp(entity.row);
  }
}

// Returns the rules that the flipped thresholds modify.
RuleSet ReportFlips(MutableEntity& entity, ThresholdSet before, Micros now,
                    std::vector<Event>& events) {
  const ThresholdSet flipped = before ^ entity.view().Truths();
  if (flipped.none()) return {};
  for (std::size_t i = 0; i < entity.archetype.thresholds.size(); ++i) {
    if (flipped[i]) ReportFlip(entity, entity.archetype.thresholds[i], now, now, events);
  }
  return RulesModifiedBy(entity.archetype, flipped);
}

// What a write changes, apart from the cells that it edits.
struct WriteScope {
  const SlotSet& slots;
  std::span<const SlotBounds> to_clamp;
  bool changes_instances = false;
  RuleSet modified;  // The rules that those instances modify.
};

// Does the rest of a write, once its instances have been applied and removed. Returns whether the
// write can have moved a threshold or an arrival.
template <typename EditCells>
bool FinishWrite(MutableEntity& entity, WriteScope scope, Micros now, std::vector<Event>& events,
                 const EditCells& edit_cells) {
  const RuleSet rewritten =
      RulesThatRead(entity.archetype, scope.slots) | RestsEndedBy(entity, scope.slots);
  // Most writes can move no threshold, and need not load the cells that thresholds watch.
  const bool checks_thresholds = MayMoveAThreshold(entity.archetype, scope.slots, rewritten);
  const ThresholdSet before = checks_thresholds ? entity.view().Truths() : ThresholdSet();

  entity.BeforeChange(scope.slots);
  if (rewritten.any()) EndRuns(entity, rewritten);
  edit_cells();
  WorkOutStats(entity, scope.slots);
  for (const SlotBounds& written : scope.to_clamp) written.Clamp(entity.row);
  const bool has_new_pace = entity.walks() && FollowSpeed(entity);

  if (checks_thresholds) scope.modified |= ReportFlips(entity, before, now, events);
  if (entity.archetype.has_conditions || scope.changes_instances)
    scope.modified |= CheckConditions(entity);
  if (scope.modified.any()) EndRuns(entity, scope.modified & ~rewritten);
  if (entity.archetype.modifiable_rules.any()) BeginRuns(entity, scope.modified | rewritten);
  return checks_thresholds || has_new_pace;
}

void ChangeEffects(const Writes& writes, EffectChanges& changes) {
  changes.RemoveIf([&](const Instance& instance) {
    return std::ranges::count(writes.remove_effects, instance.effect) > 0 ||
           std::ranges::any_of(writes.remove_sources, [&](const std::string& source) {
             return source == instance.source.text();
           });
  });
  for (const EffectToApply& application : writes.apply_effects)
    changes.Apply(application, writes.source);
}

}  // namespace

bool FollowSpeed(const MutableEntity& entity) {
  const double pace = entity.route->PaceOn(entity.archetype, entity.row);
  if (pace == entity.route->pace) return false;
  entity.BeforeChangeOfPlace();
  entity.route->SetPace(pace, entity.updated_at);
  return true;
}

bool Write(MutableEntity& entity, const Writes& writes, std::size_t index, Micros now,
           std::vector<Event>& events) {
  const std::size_t first_event = events.size();
  const auto finish = [&](const WriteScope& scope) {
    const bool has_checked = FinishWrite(entity, scope, now, events, [&] {
      for (const SlotColumn& set : writes.set)
        entity.row[set.column] = ValueInRow(set.values, index);
      for (const SlotColumn& add : writes.add)
        AddToCell(entity, add.column, ValueInRow(add.values, index));
    });
    SetCause(events, first_event, {}, writes.source);
    return has_checked;
  };
  const auto& [slots, to_clamp] = writes.written;
  if (!writes.ChangesEffects()) {
    return finish({slots, to_clamp}) ||
           (entity.archetype.has_conditions && entity.instance_list != nullptr);
  }
  EffectChanges changes(entity, now, events);
  ChangeEffects(writes, changes);
  finish({slots | changes.slots(), to_clamp, /*changes_instances=*/true, changes.rules()});
  return true;
}

void WritePulse(MutableEntity& entity, const Instance& instance, std::vector<Event>& events) {
  if (!entity.archetype.has_attributes) return;
  const Effect& effect = entity.EffectOf(instance);
  std::array<double, kMaxAttributes> amounts;  // Not zeroed, which would cost more than the pulse.
  for (std::size_t i = 0; i < effect.add.size(); ++i) {
    const PulseAmount& entry = effect.add[i];
    amounts[i] = entry.amount * instance.strength * (entry.of ? entity.view().Value(*entry.of) : 1);
  }
  const std::size_t first_event = events.size();
  const auto& [slots, to_clamp] = effect.pulse_slots;
  FinishWrite(entity, {slots, to_clamp}, entity.updated_at, events, [&] {
    for (std::size_t i = 0; i < effect.add.size(); ++i)
      AddToCell(entity, effect.add[i].column, amounts[i]);
  });
  SetCause(events, first_event, effect.name, instance.source);
}

void WriteEnds(MutableEntity& entity, std::vector<Event>& events) {
  EffectChanges changes(entity, entity.updated_at, events);
  changes.RemoveEnded();
  FinishWrite(entity, {changes.slots(), {}, /*changes_instances=*/true, changes.rules()},
              entity.updated_at, events, [] {});
}

void CheckAgain(MutableEntity& entity, ThresholdSet before, std::vector<Event>& events) {
  RuleSet modified = ReportFlips(entity, before, entity.updated_at, events);
  modified |= CheckConditions(entity);
  EndRuns(entity, modified);
  BeginRuns(entity, modified);
}

}  // namespace tickwell
