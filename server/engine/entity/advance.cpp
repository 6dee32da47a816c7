#include "engine/entity/advance.h"

#include <algorithm>
#include <cstddef>

#include "engine/entity/restart.h"
#include "engine/entity/run.h"
#include "engine/entity/threshold_check.h"
#include "engine/limits.h"

namespace tickwell {
namespace {

Micros NextEffectEnd(const MutableEntity& entity) {
  Micros end = kNever;
  for (const ActiveEffect& active : entity.active_effects()) end = std::min(end, active.ends_at);
  return end;
}

Micros NextFlipThatActs(const MutableEntity& entity) {
  Micros flip = kNever;
  for (const Threshold& threshold : entity.kind.thresholds) {
    if (threshold.Acts()) flip = std::min(flip, entity.view().NextFlip(threshold));
  }
  return flip;
}

void ApplyChainedRules(const MutableEntity& entity, Micros to) {
  for (const Rule& rule : entity.kind.rules) {
    if (!rule.chained) continue;
    const EntityView source{entity.kind, entity.row, rule.follows_source ? to : entity.updated_at};
    const Run run = entity.view().ChainedRun(rule, source.Value(*rule.rate_attribute));
    entity.row.attribute(rule.target) = run.ValueAt(to);
    if (rule.anchor_column)
      entity.row[*rule.anchor_column] += static_cast<double>(run.AppliedAt(to));
  }
}

// Returns the rules that they modified.
RuleSet EndEffects(const MutableEntity& entity, std::vector<Event>& events) {
  RuleSet modified;
  if (entity.effects == nullptr) return modified;
  std::erase_if(*entity.effects, [&](const ActiveEffect& active) {
    if (active.ends_at > entity.updated_at) return false;
    modified |= RulesModifiedBy(entity.kind, active.effect->modifiers);
    entity.Raise(EventType::kEffectEnded, active.ends_at, events).effect = active.effect;
    return true;
  });
  return modified;
}

// A value whose rate a threshold check has just reversed would cross back at once, and go on
// chattering for ever. So it rests.
void RestIfReversed(const MutableEntity& entity, Slot attribute, ThresholdSet before,
                    ThresholdSet after) {
  const Rule* rule = entity.kind.RunFor(attribute);
  if (rule == nullptr || rule->interval > 0) return;
  const auto rate_under = [&](ThresholdSet truths) {
    const Modification modification = ModificationOf(entity, *rule, truths);
    return modification.suspends ? 0 : Usable(modification.Of(BaseRate(*rule, entity.row)));
  };
  const double was = rate_under(before);
  const double is = rate_under(after);
  if ((was > 0 && is < 0) || (was < 0 && is > 0)) StopRun(entity, *rule);
}

// One part of an update: the rules, then the ends of effects, then the threshold check.
void AdvancePart(MutableEntity& entity, Micros to, std::vector<Event>& events) {
  const Archetype& kind = entity.kind;
  const EntityView start = entity.view();
  const ThresholdSet before = start.Truths();
  if (kind.has_chained_rules) ApplyChainedRules(entity, to);
  entity.updated_at = to;
  RuleSet restarted = EndEffects(entity, events);

  const ThresholdSet after = entity.view().Truths();
  const ThresholdSet flipped = before ^ after;
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (!flipped[i]) continue;
    ReportFlip(entity, kind.thresholds[i], std::min(start.NextFlip(kind.thresholds[i]), to), to,
               events);
  }

  restarted |= RulesModifiedBy(kind, flipped);
  if (restarted.none()) return;
  EndRuns(entity, restarted);
  BeginRuns(entity, restarted);
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (flipped[i]) RestIfReversed(entity, kind.thresholds[i].attribute, before, after);
  }
}

}  // namespace

void Advance(MutableEntity& entity, Micros time, std::vector<Event>& events) {
  std::size_t cuts = 0;
  while (entity.updated_at < time && !entity.is_despawned) {
    const Micros end = std::min(time, NextEffectEnd(entity));
    const Micros flip = cuts < kMaxCuts ? NextFlipThatActs(entity) : kNever;
    AdvancePart(entity, std::min(end, flip), events);
    if (flip <= end && ++cuts == kMaxCuts && flip < time) {
      entity.Raise(EventType::kOutOfCuts, flip, events);
    }
  }
}

Micros NextWake(const MutableEntity& entity) {
  Micros wake = NextEffectEnd(entity);
  for (const Threshold& threshold : entity.kind.thresholds) {
    wake = std::min(wake, entity.view().NextFlip(threshold));
  }
  return wake;
}

void SetDerivedCells(const MutableEntity& entity) {
  if (const auto stamp = entity.kind.stamp_column) entity.row.set_time(*stamp, entity.updated_at);
  if (const auto wake = entity.kind.wake_column) entity.row.set_time(*wake, NextWake(entity));
}

void SkipTime(MutableEntity& entity, Micros time) {
  const auto postponed = [skipped = time - entity.updated_at](Micros instant) {
    return instant == kNever ? kNever : instant + skipped;
  };
  for (const Rule& rule : entity.kind.rules) {
    if (const auto anchor = rule.anchor_column)
      entity.row.set_time(*anchor, postponed(entity.row.time(*anchor)));
  }
  for (ActiveEffect& active : entity.active_effects()) active.ends_at = postponed(active.ends_at);
  entity.updated_at = time;
}

}  // namespace tickwell
