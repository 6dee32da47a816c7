#include "engine/entity/advance.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/entity/entity_view.h"
#include "engine/entity/flips.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/pulse_series.h"
#include "engine/entity/restart.h"
#include "engine/entity/stacking.h"
#include "engine/entity/write.h"
#include "engine/event.h"
#include "engine/types.h"

namespace tickwell {
namespace {

// The helpers below run one part of an update: the time from one cut to the next.

using Rates = std::array<double, kMaxRules>;

[[gnu::noinline]] void ApplyChainedRules(const MutableEntity& entity, Micros to) {
  for (const Rule& rule : entity.archetype.rules) {
    if (!rule.chained) continue;
    const EntityView source{entity.archetype, entity.row,
                            rule.follows_source ? to : entity.updated_at};
    const Run run = entity.view().ChainedRun(rule, source.Value(*rule.rate_attribute));
    entity.row.attribute(rule.target) = run.ValueAt(to);
    if (rule.anchor_column)
      entity.row[*rule.anchor_column] += static_cast<double>(run.AppliedAt(to));
  }
}

// Raises the events of the thresholds that flipped since `start`. Returns the rules that these
// flips may put to rest; see RestIfReversed.
RuleSet ReportFlipsSince(const EntityView& start, MutableEntity& entity, ThresholdSet flipped,
                         std::vector<Event>& events) {
  const Archetype& archetype = entity.archetype;
  RuleSet may_rest;
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
    if (!flipped[i]) continue;
    const Threshold& threshold = archetype.thresholds[i];
    ReportFlipByRule(entity, threshold, std::min(start.NextFlip(threshold), entity.updated_at),
                     events);
    if (!threshold.modifiers.empty() || archetype.semantics.any_flip_rests)
      may_rest |= archetype.RulesFor(threshold.attribute);
  }
  return may_rest;
}

// Removes the instances that have ended. Returns the rules whose modifiers changed.
RuleSet EndInstances(MutableEntity& entity, std::vector<Event>& events) {
  EffectChanges changes(entity, entity.updated_at, events);
  changes.RemoveEnded();
  TestPresence(entity);
  return changes.rules() | WakeInstances(entity);
}

// The rates of `rules`, given these thresholds and the awake instances. 0 for one that cannot rest.
Rates RatesOf(const MutableEntity& entity, RuleSet rules, ThresholdSet truths) {
  Rates rates{};
  for (std::size_t i = 0; i < entity.archetype.rules.size(); ++i) {
    const Rule& rule = entity.archetype.rules[i];
    if (!rules[i] || rule.chained || rule.interval > 0) continue;
    const Modification modification = ModificationOf(entity, rule, truths);
    if (!modification.suspends) rates[i] = Usable(modification.Of(BaseRate(rule, entity.row)));
  }
  return rates;
}

// A value whose rate a check has just reversed would cross back at once, and go on chattering for
// ever. So it rests.
void RestIfReversed(const MutableEntity& entity, const Rates& before, const Rates& after) {
  for (std::size_t i = 0; i < entity.archetype.rules.size(); ++i) {
    if ((before[i] > 0 && after[i] < 0) || (before[i] < 0 && after[i] > 0))
      StopRun(entity, entity.archetype.rules[i]);
  }
}

struct Truths {
  ThresholdSet before;
  ThresholdSet after;
};

// Handles the flips and ends at a cut. Flips go first, so an ending instance can be their cause.
[[gnu::noinline]] void Check(const EntityView& start, MutableEntity& entity, Truths truths,
                             bool ends_instances, std::vector<Event>& events) {
  const ThresholdSet flipped = truths.before ^ truths.after;
  if (ends_instances) QueueEnds(entity);
  RuleSet may_rest = ReportFlipsSince(start, entity, flipped, events);
  RuleSet restarted = RulesModifiedBy(entity.archetype, flipped);
  if (ends_instances) restarted |= EndInstances(entity, events);

  const RuleSet tested = TestConditions(entity);
  may_rest |= tested;
  if (tested.none() && restarted.none()) return;
  const Rates rates_before = RatesOf(entity, may_rest, truths.before);
  restarted |= WakeInstances(entity);
  EndRuns(entity, restarted);
  BeginRuns(entity, restarted);
  RestIfReversed(entity, rates_before, RatesOf(entity, may_rest, truths.after));
}

// Runs the rules until `to`, then removes the instances that end there if `ends_instances`, and
// then checks thresholds and conditions. No pulse is made.
// Most parts flip nothing, so this is kept small enough to take in all that it reads.
[[gnu::flatten]] void RunRulesUntil(MutableEntity& entity, Micros to, bool ends_instances,
                                    std::vector<Event>& events) {
  const EntityView start = entity.view();
  // Without rules, time changes no value.
  const bool has_rules = !entity.archetype.rules.empty();
  const ThresholdSet before = has_rules || ends_instances ? start.Truths() : ThresholdSet();
  if (entity.archetype.has_chained_rules) ApplyChainedRules(entity, to);
  entity.updated_at = to;
  const ThresholdSet after = has_rules ? entity.view().Truths() : before;
  if (before != after || ends_instances || (has_rules && entity.archetype.has_conditions))
    Check(start, entity, {before, after}, ends_instances, events);
}

constexpr std::uint32_t kMaxInFoldedEvent = std::uint32_t{1} << 31;

NextInstants NextInstantsOf(const MutableEntity& entity) {
  NextInstants next;
  for (const Instance& instance : entity.instances()) {
    const Effect& effect = entity.EffectOf(instance);
    if (entity.IsPaused(effect)) continue;
    next.pulse = std::min(next.pulse, instance.NextPulse(effect));
    next.end = std::min(next.end, instance.ends_at());
    if (effect.changes_stats)
      next.end_with_stats = std::min(next.end_with_stats, instance.ends_at());
  }
  return next;
}

Micros NextFlipThatCuts(const MutableEntity& entity) {
  Micros flip = entity.archetype.has_conditions ? NextFlipOfConditions(entity) : kNever;
  for (const Threshold& threshold : entity.archetype.thresholds) {
    if (threshold.Cuts()) flip = std::min(flip, entity.view().NextFlip(threshold));
  }
  return flip;
}

Micros NextFlipOrArrival(const MutableEntity& entity) {
  Micros next = entity.Arrival();
  if (entity.archetype.has_conditions) next = std::min(next, NextFlipOfConditions(entity));
  for (const Threshold& threshold : entity.archetype.thresholds)
    next = std::min(next, entity.view().NextFlip(threshold));
  return next;
}

[[gnu::noinline]] void PostponePausedEnds(const MutableEntity& entity, Micros by) {
  for (Instance& instance : entity.instances()) {
    if (entity.IsPaused(entity.EffectOf(instance)) && instance.ends_at() != kNever)
      instance.set_ends_at(instance.ends_at() + by);
  }
}

}  // namespace

// Which of an entity's instances pulse at one instant. Unlike a std::bitset it is not zeroed, which
// would cost more than a pulse, so every index from 0 on must be set in turn.
class Update::DuePulses {
 public:
  void Set(std::size_t index, bool is_due) {
    std::uint64_t& word = words_[index / 64];
    word = (index % 64 > 0 ? word : 0) | std::uint64_t{is_due} << index % 64;
  }
  bool operator[](std::size_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }

 private:
  std::array<std::uint64_t, kMaxInstances / 64> words_;
};

struct Update::Part {
  Micros end = 0;
  NextInstants next;
  bool may_pulse = true;
  bool ends_at_flip = false;
  bool delays_flip = false;  // For the cut limit.
  bool ends_at_cut = false;
  bool arrives = false;
};

[[gnu::flatten]] void Advance(MutableEntity& entity, Micros time, std::vector<Event>& events) {
  Update(entity, time, events).Finish();
}

[[gnu::flatten]] void Update::Finish() {
  while (!is_done()) Run(NextPart());
}

[[gnu::flatten]] Cost Update::RunPart() { return Run(NextPart()); }

[[gnu::flatten]] Cost Update::RunPartBeforeEnd(Goal goal) {
  if (is_done() || (goal == Goal::kPromptCuts && !progress_.is_prompt)) return 0;
  const Part part = FindPart();
  return part.end == time_ ? 0 : Run(part);
}

void Update::FinishPromptCuts() {
  while (progress_.is_prompt && !is_done()) {
    const Part part = FindPart();
    if (!part.ends_at_cut) return;
    Run(part);
  }
}

Update::Part Update::NextPart() {
  while (true) {
    const Part part = FindPart();
    if (!progress_.is_prompt || part.ends_at_cut) return part;
    EndPromptCuts();
    if (!part.delays_flip) return part;
  }
}

void Update::EndPromptCuts() {
  progress_.is_prompt = progress_.has_reached_limit = false;
  progress_.cuts = 0;
  progress_.cuts_counted_from = progress_.prompt_until = entity_.updated_at;
}

Update::Part Update::FindPart() const {
  const Semantics& semantics = entity_.archetype.semantics;
  const Micros start = entity_.updated_at;
  const bool is_limited =
      progress_.cuts >= kFreeCuts &&
      std::cmp_greater_equal(progress_.cuts - kFreeCuts,
                             (start - progress_.cuts_counted_from) / semantics.time_for_a_cut);
  const Micros flip = NextFlipThatCuts(entity_);
  const Micros cut = is_limited ? std::max(flip, start + semantics.time_for_a_cut) : flip;
  const NextInstants next = NextInstantsOf(entity_);
  const bool may_pulse = progress_.pulses < semantics.max_pulses;
  const Micros arrival = entity_.Arrival();
  const Micros any_cut = std::min({cut, next.end, may_pulse ? next.pulse : kNever, arrival});
  const Micros end = std::min(time_, any_cut);
  return {end, next, may_pulse, cut == end, flip < end, any_cut == end, arrival == end};
}

Cost Update::Run(const Part& part) {
  const auto& [end, next, may_pulse, ends_at_flip, delays_flip, ends_at_cut, arrives] = part;
  const Cost of_check = CostOfCheck(entity_.archetype, entity_.instances().size());
  const std::size_t pulses_before = progress_.pulses;
  if (delays_flip || (!may_pulse && next.pulse <= end)) ReportLimit();
  const std::size_t first_of_part = events_.size();
  if (ends_at_flip) ++progress_.cuts;

  if (arrives) Arrive(entity_, end, events_);
  if (entity_.is_offline) PostponePausedEnds(entity_, end - entity_.updated_at);
  DuePulses due;
  if (next.pulse <= end) MarkDuePulses(end, due);
  // Where there are writes to make, instances end after them, so that a last pulse is not lost.
  const bool has_writes = (may_pulse && next.pulse == end) || next.end_with_stats == end;
  RunRulesUntil(entity_, end, next.end == end && !has_writes, events_);
  if (has_writes) {
    if (next.pulse <= end) MakePulses(due);
    if (next.end == end && !entity_.is_despawned) WriteEnds(entity_, events_);
  }
  const std::size_t actions = entity_.actions.empty() ? 0 : FinishActions();
  if (progress_.is_prompt && !entity_.is_prompt()) EndPromptCuts();

  const std::size_t raised = events_.size() - first_of_part;
  if (first_of_part - first_event_ > progress_.max_whole_events) FoldEventsFrom(first_of_part);
  const std::size_t pulses = progress_.pulses - pulses_before;
  const bool tries_series = pulses > 0 && progress_.pulses >= next_series_at_;
  return (1 + pulses + actions) * of_check + raised * kCostOfEvent +
         (tries_series ? TrySeries() : 0);
}

// Goes on from a pulse with as many more as can be made at once.
[[gnu::noinline]] Cost Update::TrySeries() {
  // So that an entity whose pulses make no series seldom pays for a try.
  constexpr std::size_t kPulsesBetweenTries = 16;
  if (is_done()) return 0;
  const Micros start = entity_.updated_at;
  const Micros end = std::min({time_, NextInstantsOf(entity_).end, NextFlipOrArrival(entity_)});
  const Cost cost = MakePulseSeries(entity_, end);
  if (cost == 0) next_series_at_ = progress_.pulses + kPulsesBetweenTries;
  if (entity_.is_offline) PostponePausedEnds(entity_, entity_.updated_at - start);
  progress_.cuts_counted_from = entity_.updated_at;
  return cost;
}

// Marks the instances that pulse by `to`. Past an old format version's limit of pulses, an instance
// skips its pulses but keeps their timing.
void Update::MarkDuePulses(Micros to, DuePulses& due) {
  for (std::size_t index = 0; Instance & instance : entity_.instances()) {
    const Effect& effect = entity_.EffectOf(instance);
    const Micros pulse = instance.NextPulse(effect);
    due.Set(index++, pulse <= to && progress_.pulses < entity_.archetype.semantics.max_pulses);
    if (pulse <= to) instance.set_clock(pulse == to ? to : to - (to - pulse) % *effect.every);
  }
}

// A pulse is left out only for a test that an earlier pulse of this instant has made fail. So the
// last of the fuel finishes its item, and two recipes never spend one ore.
void Update::MakePulses(const DuePulses& due) {
  std::array<std::uint8_t, kMaxEffects> failed_before;  // Not zeroed, like `due`.
  for (const Instance& instance : entity_.instances())
    failed_before[instance.effect] = instance.failed_conditions;
  for (std::size_t index = 0; const Instance& instance : entity_.instances()) {
    if (!due[index++]) continue;
    const bool fails_now = (instance.failed_conditions & ~failed_before[instance.effect]) != 0;
    if (fails_now || entity_.is_despawned) continue;
    if (progress_.pulses == entity_.archetype.semantics.max_pulses) {
      ReportLimit();
      continue;
    }
    WritePulse(entity_, instance, events_);
    ++progress_.pulses;
    progress_.cuts = 0;
    progress_.cuts_counted_from = entity_.updated_at;
  }
}

// Returns how many there were.
std::size_t Update::FinishActions() {
  const auto [count, has_dropped] = RunActions(entity_, entity_.updated_at, events_);
  if (has_dropped) ReportLimit();
  return count;
}

void Update::ReportLimit() {
  if (std::exchange(progress_.has_reached_limit, true)) return;
  entity_.Raise(EventType::kOutOfCuts, entity_.updated_at, events_);
}

void Update::FoldEventsFrom(std::size_t first) {
  for (std::size_t i = first; i < events_.size();) {
    const auto type = static_cast<std::size_t>(std::ranges::find(kFoldedTypes, events_[i].type) -
                                               kFoldedTypes.begin());
    if (type == kFoldedTypes.size()) {
      ++i;
    } else if (progress_.folded_events[type] == 0) {
      progress_.folded_events[type] = i++ - first_event_;
    } else {
      std::uint32_t& count = events_[first_event_ + progress_.folded_events[type]].count;
      count = std::min(count + 1, kMaxInFoldedEvent);
      events_.erase(events_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

[[gnu::flatten]] Micros NextChange(const MutableEntity& entity) {
  const NextInstants next = NextInstantsOf(entity);
  return std::min({next.pulse, next.end, NextFlipOrArrival(entity)});
}

Micros NextWake(const MutableEntity& entity) {
  const bool wakes_on_every_update =
      entity.archetype.has_chained_rules && HasChainedCondition(entity);
  return wakes_on_every_update ? entity.updated_at + 1 : NextChange(entity);
}

Micros NextPromptCut(const MutableEntity& entity) {
  if (!entity.is_prompt()) return kNever;
  const NextInstants next = NextInstantsOf(entity);
  return std::min({next.pulse, next.end, NextFlipThatCuts(entity), entity.Arrival()});
}

[[gnu::noinline]] void Arrive(MutableEntity& entity, Micros now, std::vector<Event>& events) {
  entity.BeforeChangeOfPlace();
  const Position destination = entity.walker().waypoints().back().position;
  entity.Raise(EventType::kArrived, now, events).position = *entity.position = destination;
  entity.route->anchor = kNever;
  entity.top_pace = std::max(entity.top_pace, entity.route->pace);
  entity.must_retrack = true;
}

void SetDerivedCells(const MutableEntity& entity) {
  if (const auto stamp = entity.archetype.stamp_column)
    entity.row.set_time(*stamp, entity.updated_at);
  if (const auto wake = entity.archetype.wake_column) entity.row.set_time(*wake, NextWake(entity));
  if (const auto cut = entity.archetype.cut_column)
    entity.row.set_time(*cut, NextPromptCut(entity));
}

void SkipTime(MutableEntity& entity, Micros time) {
  const auto postponed = [skipped = time - entity.updated_at](Micros instant) {
    return instant == kNever ? kNever : instant + skipped;
  };
  entity.BeforeChangeOfAll();
  for (const Rule& rule : entity.archetype.rules) {
    if (const auto anchor = rule.anchor_column)
      entity.row.set_time(*anchor, postponed(entity.row.time(*anchor)));
  }
  for (Instance& instance : entity.instances()) {
    instance.set_ends_at(postponed(instance.ends_at()));
    if (instance.IsProgressing(entity.EffectOf(instance)))
      instance.set_clock(postponed(instance.clock()));
  }
  if (entity.walks()) entity.route->anchor = postponed(entity.route->anchor);
  entity.updated_at = time;
}

void ChangeClock(MutableEntity& entity, Micros time) {
  SkipTime(entity, time);
  RuleSet too_old;
  for (std::size_t i = 0; i < entity.archetype.rules.size(); ++i)
    too_old[i] = entity.view().Anchor(entity.archetype.rules[i]) < kEarliestAnchor;
  EndRuns(entity, too_old);
  if (entity.walks() && entity.route->anchor < kEarliestAnchor)
    entity.route->SetPace(entity.route->pace, time);
}

}  // namespace tickwell
