#include "engine/entity/write.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "engine/base/random.h"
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

// Makes a write's `set` and `add`: all of them, or only those of one column.
struct CellEditor {
  const MutableEntity& entity;
  std::optional<Column> only;

  void Set(Column column, double value) const {
    if (only.value_or(column) == column) entity.row[column] = value;
  }
  void Add(Column column, double amount) const {
    Set(column, Sum(entity.row[column], amount, entity.archetype.semantics.tidy_below));
  }
};

// Not zeroed where it is declared, which would cost more than a write.
using Amounts = std::array<double, kMaxAttributes>;

void WorkOutAdds(std::span<const Amount> add, double strength, const EntityView& state,
                 Amounts& amounts) {
  for (std::size_t i = 0; i < add.size(); ++i)
    amounts[i] = add[i].amount * strength * (add[i].of ? state.Value(*add[i].of) : 1);
}

void WorkOutSets(std::span<const Amount> set, const EntityView& state, Amounts& values) {
  for (std::size_t i = 0; i < set.size(); ++i) {
    const double factor = set[i].of ? state.Value(*set[i].of) : 1;
    values[i] = set[i].of
                    ? Tidy(factor, set[i].amount * factor, state.archetype.semantics.tidy_below)
                    : set[i].amount;
  }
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

template <typename Edit>
void WriteCells(const MutableEntity& entity, const WriteScope& scope, const Edit& edit) {
  edit(CellEditor{entity});
  WorkOutStats(entity, scope.slots);
  for (const SlotBounds& written : scope.to_clamp) written.Clamp(entity.row);
}

// An attribute whose maximum turns out to have moved is written again, from its share of that.
template <typename Edit>
[[gnu::noinline]] void WriteCellsKeepingRatios(const MutableEntity& entity, const WriteScope& scope,
                                               const Edit& edit) {
  Amounts before;
  for (const auto& [slot, bounds] : entity.archetype.ratios) {
    before[slot] = entity.row.attribute(slot);
    before[*bounds.max_attribute] = entity.row.attribute(*bounds.max_attribute);
  }
  WriteCells(entity, scope, edit);
  for (const SlotBounds& ratio : entity.archetype.ratios) {
    const double value = before[ratio.slot];
    const double old_max = before[*ratio.bounds.max_attribute];
    const double new_max = entity.row.attribute(*ratio.bounds.max_attribute);
    if (old_max <= 0 || new_max == old_max) continue;
    entity.row.attribute(ratio.slot) =
        value == old_max
            ? new_max
            : Tidy(0, value * new_max / old_max, entity.archetype.semantics.tidy_below);
    edit(CellEditor{entity, AttributeColumnOf(ratio.slot)});
    ratio.Clamp(entity.row);
  }
}

// Does the rest of a write, once its instances have been applied and removed. Returns whether the
// write can have moved a threshold or an arrival.
template <typename Edit>
bool FinishWrite(MutableEntity& entity, WriteScope scope, Micros now, std::vector<Event>& events,
                 const Edit& edit) {
  const RuleSet rewritten =
      RulesThatRead(entity.archetype, scope.slots) | RestsEndedBy(entity, scope.slots);
  // Most writes can move no threshold, and need not load the cells that thresholds watch.
  const bool checks_thresholds = MayMoveAThreshold(entity.archetype, scope.slots, rewritten);
  const ThresholdSet before = checks_thresholds ? entity.view().Truths() : ThresholdSet();

  entity.BeforeChange(scope.slots);
  if (rewritten.any()) EndRuns(entity, rewritten);
  entity.archetype.ratios.empty() ? WriteCells(entity, scope, edit)
                                  : WriteCellsKeepingRatios(entity, scope, edit);
  const bool has_new_pace = entity.walks() && FollowSpeed(entity);

  if (checks_thresholds) scope.modified |= ReportFlips(entity, before, now, events);
  if (entity.archetype.has_conditions || scope.changes_instances)
    scope.modified |= CheckConditions(entity);
  if (scope.modified.any()) EndRuns(entity, scope.modified & ~rewritten);
  if (entity.archetype.modifiable_rules.any()) BeginRuns(entity, scope.modified | rewritten);
  return checks_thresholds || has_new_pace;
}

// For a write that only changes instances.
bool FinishWrite(MutableEntity& entity, const EffectChanges& changes, Micros now,
                 std::vector<Event>& events) {
  return FinishWrite(entity, {changes.slots(), {}, /*changes_instances=*/true, changes.rules()},
                     now, events, [](const CellEditor& /*cells*/) {});
}

void ChangeEffects(const MutableEntity& entity, const Writes& writes, EffectChanges& changes) {
  changes.RemoveIf([&](const Instance& instance) {
    const auto is_its_source = [&](const std::string& source) {
      return source == instance.source.text() && !entity.EffectOf(instance).is_granted;
    };
    return std::ranges::count(writes.remove_effects, Instance::IndexOf(instance)) > 0 ||
           std::ranges::any_of(writes.remove_sources, is_its_source);
  });
  for (const EffectToReduce& reduction : writes.reduce_effects) changes.Reduce(reduction);
  for (const EffectToApply& application : writes.apply_effects)
    changes.Apply(application, writes.source);
}

bool PresenceTestsHold(const Effect& effect, std::span<const Instance> instances) {
  return std::ranges::all_of(effect.conditions, [&](const Condition& test) {
    return HasEffect(instances, *test.effect) == test.wants_effect;
  });
}

double Roll(const MutableEntity& entity) {
  entity.BeforeChangeOfPlace();
  const EntityId first_id = entity.dice->FirstIdOf(entity.row.id());
  return RandomColumn(entity.archetype.seed, ToNumber(first_id), {0, 1})[entity.dice->rolls++];
}

bool IsCarriedOut(const Action& action, const MutableEntity& entity) {
  const auto holds = [&](const Condition& test) { return Holds(test, entity); };
  return std::ranges::all_of(action.requirements, holds) &&
         (!action.chance || Roll(entity) < *action.chance);
}

void WriteAction(MutableEntity& entity, const QueuedAction& queued, Micros now,
                 std::vector<Event>& events) {
  static const Action kNothing;
  const Action& action = *queued.action;
  const Action& numbers = entity.archetype.has_attributes ? action : kNothing;
  Amounts values;
  Amounts amounts;
  WorkOutSets(numbers.set, entity.view(), values);
  WorkOutAdds(numbers.add, queued.strength, entity.view(), amounts);

  const CauseScope scope(entity, events);
  EffectChanges changes(entity, now, events);
  changes.RemoveIf([&](const Instance& instance) {
    return std::ranges::count(action.remove_effects, Instance::IndexOf(instance)) > 0;
  });
  for (const EffectToApply& applied : action.apply_effects)
    changes.Apply(applied, queued.cause_source);
  const auto& [slots, to_clamp] = numbers.written;
  FinishWrite(entity,
              {slots | changes.slots(), to_clamp, /*changes_instances=*/true, changes.rules()}, now,
              events, [&](const CellEditor& cells) {
                for (std::size_t i = 0; i < numbers.set.size(); ++i)
                  cells.Set(numbers.set[i].column, values[i]);
                for (std::size_t i = 0; i < numbers.add.size(); ++i)
                  cells.Add(numbers.add[i].column, amounts[i]);
              });
  scope.SetCause(queued.cause_effect, queued.cause_source);
}

}  // namespace

// The order of the operations is part of the result.
void WorkOutStat(const Stat& stat, const Archetype& archetype, std::span<const Instance> instances,
                 Row row) {
  ValueModifier all;
  for (const Instance& instance : instances) {
    const Effect& effect = archetype.effects[instance.effect];
    for (const ValueModifier& modifier : effect.value_modifiers) {
      if (modifier.target != stat.slot || !instance.is_in_front ||
          !PresenceTestsHold(effect, instances))
        continue;
      all.bonus += modifier.bonus * instance.strength;
      all.percent += modifier.percent * instance.strength;
      all.scale *= modifier.scale;
    }
  }
  row[stat.base_column] = stat.bounds.Clamp(row[stat.base_column]);
  const Semantics& semantics = archetype.semantics;
  const double total = Sum(row[stat.base_column], all.bonus, semantics.tidy_below);
  const double change = total * std::max(all.percent, semantics.min_percent) / 100;
  double value = Sum(total, change, semantics.tidy_below);
  if (all.scale != 1) value = Tidy(0, value * all.scale, semantics.tidy_below);
  // Only a 0 times scales that have overflowed is no number.
  row.attribute(stat.slot) = stat.bounds.Clamp(std::isnan(value) ? 0 : value);
}

bool FollowSpeed(MutableEntity& entity) {
  const double pace = entity.route->PaceOn(entity.archetype, entity.row);
  if (pace == entity.route->pace) return false;
  entity.BeforeChangeOfPlace();
  entity.top_pace = std::max({entity.top_pace, entity.route->pace, pace});
  entity.route->SetPace(pace, entity.updated_at);
  entity.must_retrack = true;
  return true;
}

bool Write(MutableEntity& entity, const Writes& writes, std::size_t index, Micros now,
           std::vector<Event>& events) {
  const CauseScope cause(entity, events);
  const auto finish = [&](const WriteScope& scope) {
    const bool has_checked = FinishWrite(entity, scope, now, events, [&](const CellEditor& cells) {
      for (const SlotColumn& set : writes.set) cells.Set(set.column, ValueInRow(set.values, index));
      for (const SlotColumn& add : writes.add) cells.Add(add.column, ValueInRow(add.values, index));
    });
    cause.SetCause({}, writes.source);
    if (!entity.actions.empty()) RunActionsAndReport(entity, now, events);
    return has_checked;
  };
  const auto& [slots, to_clamp] = writes.written;
  if (!writes.ChangesEffects()) {
    return finish({slots, to_clamp}) ||
           (entity.archetype.has_conditions && entity.instance_list != nullptr);
  }
  EffectChanges changes(entity, now, events);
  ChangeEffects(entity, writes, changes);
  finish({slots | changes.slots(), to_clamp, /*changes_instances=*/true, changes.rules()});
  return true;
}

bool WriteGrants(MutableEntity& entity, std::span<const Grant* const> grants, Micros now,
                 std::vector<Event>& events) {
  EffectChanges changes(entity, now, events);
  changes.RemoveIf([&](const Instance& instance) {
    const Effect* effect = &entity.EffectOf(instance);
    return effect->is_granted && std::ranges::count(grants, effect, &Grant::effect) == 0;
  });
  for (const Grant* grant : grants) {
    const auto is_held = [&](const Instance& instance) { return grant->Matches(instance); };
    if (std::ranges::none_of(entity.instances(), is_held))
      changes.Apply({grant->effect, grant->strength}, grant->source, grant->is_reported);
  }
  const bool has_checked = FinishWrite(entity, changes, now, events);
  if (!entity.actions.empty()) RunActionsAndReport(entity, now, events);
  return has_checked || changes.may_cut() || entity.archetype.has_conditions ||
         MayMoveAThreshold(entity.archetype, {}, changes.rules());
}

void WritePulse(MutableEntity& entity, const Instance& instance, std::vector<Event>& events) {
  const Effect& effect = entity.EffectOf(instance);
  entity.Queue(effect.on_pulse, instance.strength, effect.name, instance.source);
  if (!entity.archetype.has_attributes || effect.add.empty()) return;
  Amounts amounts;
  WorkOutAdds(effect.add, instance.strength, entity.view(), amounts);
  const CauseScope scope(entity, events);
  const auto& [slots, to_clamp] = effect.pulse_slots;
  FinishWrite(entity, {slots, to_clamp}, entity.updated_at, events, [&](const CellEditor& cells) {
    for (std::size_t i = 0; i < effect.add.size(); ++i) cells.Add(effect.add[i].column, amounts[i]);
  });
  scope.SetCause(effect.name, instance.source);
}

void WriteEnds(MutableEntity& entity, std::vector<Event>& events) {
  QueueEnds(entity);
  EffectChanges changes(entity, entity.updated_at, events);
  changes.RemoveEnded();
  FinishWrite(entity, changes, entity.updated_at, events);
}

void QueueEnds(MutableEntity& entity) {
  if (!entity.archetype.has_actions) return;
  for (const Instance& instance : entity.instances()) {
    const Effect& effect = entity.EffectOf(instance);
    if (instance.ends_at() <= entity.updated_at)
      entity.Queue(effect.on_end, instance.strength, effect.name, instance.source);
  }
}

[[gnu::noinline]] ActionsRun RunActions(MutableEntity& entity, Micros now,
                                        std::vector<Event>& events) {
  std::vector<QueuedAction>& queue = entity.actions;
  const std::size_t limit = queue.size() + kMaxFurtherActions;
  ActionsRun run;
  for (; run.count < queue.size() && !entity.is_despawned; ++run.count) {
    QueuedAction queued = std::move(queue[run.count]);
    if (!IsCarriedOut(*queued.action, entity)) continue;
    WriteAction(entity, queued, now, events);
    if (queued.action->repeats) queue.push_back(std::move(queued));
    if (queue.size() <= limit) continue;
    queue.resize(limit);
    run.has_dropped = true;
  }
  queue.clear();
  return run;
}

void RunActionsAndReport(MutableEntity& entity, Micros now, std::vector<Event>& events) {
  if (RunActions(entity, now, events).has_dropped) entity.Raise(EventType::kOutOfCuts, now, events);
}

void CheckAgain(MutableEntity& entity, ThresholdSet before, std::vector<Event>& events) {
  RuleSet modified = ReportFlips(entity, before, entity.updated_at, events);
  modified |= CheckConditions(entity);
  EndRuns(entity, modified);
  BeginRuns(entity, modified);
  RunActionsAndReport(entity, entity.updated_at, events);
}

}  // namespace tickwell
