#include "engine/regeneration/advance.h"

#include <algorithm>
#include <cstddef>

#include "engine/limits.h"
#include "engine/regeneration/restart.h"
#include "engine/regeneration/run.h"
#include "engine/regeneration/threshold_check.h"

namespace tickwell {
namespace {

Micros NextEffectEnd(const Subject& subject) {
  Micros end = kNever;
  for (const ActiveEffect& active : subject.active_effects()) end = std::min(end, active.ends_at);
  return end;
}

Micros NextFlipThatActs(const Subject& subject) {
  Micros flip = kNever;
  for (const Threshold& threshold : subject.kind.thresholds) {
    if (threshold.Acts()) flip = std::min(flip, subject.state().NextFlip(threshold));
  }
  return flip;
}

void ApplyChainedRules(const Subject& subject, Micros to) {
  for (const Rule& rule : subject.kind.rules) {
    if (!rule.chained) continue;
    const EntityState source{subject.kind, subject.row,
                             rule.follows_source ? to : subject.updated_at};
    const Run run = subject.state().ChainedRun(rule, source.Value(*rule.rate_attribute));
    subject.row.attribute(rule.target) = run.ValueAt(to);
    if (rule.anchor_column)
      subject.row[*rule.anchor_column] += static_cast<double>(run.AppliedAt(to));
  }
}

// Returns the rules that they modified.
RuleSet EndEffects(const Subject& subject, std::vector<Event>& events) {
  RuleSet modified;
  if (subject.effects == nullptr) return modified;
  std::erase_if(*subject.effects, [&](const ActiveEffect& active) {
    if (active.ends_at > subject.updated_at) return false;
    modified |= RulesModifiedBy(subject.kind, active.effect->modifiers);
    subject.Raise(EventType::kEffectEnded, active.ends_at, events).effect = active.effect;
    return true;
  });
  return modified;
}

// A value whose rate a threshold check has just reversed would cross back at once, and go on
// chattering for ever. So it rests.
void RestIfReversed(const Subject& subject, Slot attribute, ThresholdSet before,
                    ThresholdSet after) {
  const Rule* rule = subject.kind.RunFor(attribute);
  if (rule == nullptr || rule->interval > 0) return;
  const auto rate_under = [&](ThresholdSet truths) {
    const Modification modification = ModificationOf(subject, *rule, truths);
    return modification.suspends ? 0 : Usable(modification.Of(BaseRate(*rule, subject.row)));
  };
  const double was = rate_under(before);
  const double is = rate_under(after);
  if ((was > 0 && is < 0) || (was < 0 && is > 0)) StopRun(subject, *rule);
}

// One part of an update: the rules, then the ends of effects, then the threshold check.
void AdvancePart(Subject& subject, Micros to, std::vector<Event>& events) {
  const EntityTemplate& kind = subject.kind;
  const EntityState start = subject.state();
  const ThresholdSet before = start.Truths();
  if (kind.has_chained_rules) ApplyChainedRules(subject, to);
  subject.updated_at = to;
  RuleSet restarted = EndEffects(subject, events);

  const ThresholdSet after = subject.state().Truths();
  const ThresholdSet flipped = before ^ after;
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (!flipped[i]) continue;
    ReportFlip(subject, kind.thresholds[i], std::min(start.NextFlip(kind.thresholds[i]), to), to,
               events);
  }

  restarted |= RulesModifiedBy(kind, flipped);
  if (restarted.none()) return;
  EndRuns(subject, restarted);
  BeginRuns(subject, restarted);
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (flipped[i]) RestIfReversed(subject, kind.thresholds[i].attribute, before, after);
  }
}

}  // namespace

void Advance(Subject& subject, Micros time, std::vector<Event>& events) {
  std::size_t cuts = 0;
  while (subject.updated_at < time && !subject.is_despawned) {
    const Micros end = std::min(time, NextEffectEnd(subject));
    const Micros flip = cuts < kMaxCuts ? NextFlipThatActs(subject) : kNever;
    AdvancePart(subject, std::min(end, flip), events);
    if (flip <= end && ++cuts == kMaxCuts && flip < time) {
      subject.Raise(EventType::kOutOfCuts, flip, events);
    }
  }
}

Micros NextWake(const Subject& subject) {
  Micros wake = NextEffectEnd(subject);
  for (const Threshold& threshold : subject.kind.thresholds) {
    wake = std::min(wake, subject.state().NextFlip(threshold));
  }
  return wake;
}

void SkipTime(Subject& subject, Micros time) {
  const auto postponed = [skipped = time - subject.updated_at](Micros instant) {
    return instant == kNever ? kNever : instant + skipped;
  };
  for (const Rule& rule : subject.kind.rules) {
    if (const auto anchor = rule.anchor_column)
      subject.row.set_time(*anchor, postponed(subject.row.time(*anchor)));
  }
  for (ActiveEffect& active : subject.active_effects()) active.ends_at = postponed(active.ends_at);
  subject.updated_at = time;
}

}  // namespace tickwell
