#include "engine/operations/lookahead.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "engine/entity/advance.h"
#include "engine/entity/entity_view.h"
#include "engine/hosting.h"
#include "engine/operations/beats.h"
#include "engine/world/catch_up.h"

namespace tickwell {
namespace {

// Whether the rule's target comes round to its own rate, and would change by over a tenth of itself
// in that time. Longer updates overshoot, and then swing ever wider.
bool Overshoots(const Archetype& archetype, const Rule& first, Micros interval) {
  double gain = 1;
  const Rule* rule = &first;
  for (std::size_t links = 0; links < archetype.rules.size() && rule->chained; ++links) {
    gain *= std::abs(rule->rate_attribute_scale) * static_cast<double>(10 * interval) / rule->per;
    rule = archetype.RuleFor(*rule->rate_attribute);
    if (rule == &first) return gain > 1;
  }
  return false;
}

// Whether an update until `end` is short after all, as when its pulses make a series.
bool TakesFewParts(const ConstEntity& entity, Micros end) {
  constexpr std::size_t kFew = 32;
  EntityRecord scratch;
  MutableEntity copy = CopyToScratch(entity, scratch);
  std::vector<Event> ignored;
  Update update(copy, end, ignored);
  for (std::size_t parts = 0; parts < kFew && !update.is_done(); ++parts) update.RunPart();
  return update.is_done();
}

Micros LengthWithFewPulses(const WorldImpl& world, Micros wanted) {
  constexpr double kPulsesInFrame = 100'000;
  const Micros end = world.time + wanted;
  double pulses = 0;
  Micros quick_span = kNever;
  std::vector<EntityId> busy = FindBusyEntities(world.entities, {world.time, end});
  std::ranges::copy(FindBusyPromptEntities(world.entities, {world.time, end}),
                    std::back_inserter(busy));
  // Those that take few parts cost the same in any frame, so a shorter one would gain nothing.
  std::size_t trials_to_fail = 64;
  for (const EntityId id : busy) {
    const ConstEntity entity = world.entities[id];
    if (trials_to_fail > 0 && TakesFewParts(entity, end)) continue;
    trials_to_fail -= std::min<std::size_t>(trials_to_fail, 1);
    pulses += static_cast<double>(EstimateInstants(entity.view(), entity.instances(), end));
    quick_span = std::min(quick_span, entity.archetype().max_quick_span);
  }
  if (pulses <= kPulsesInFrame) return wanted;
  const auto length = static_cast<Micros>(static_cast<double>(wanted) * kPulsesInFrame / pulses);
  const Micros tick = DurationOfFrames(world.config.tick_rate, world.tick, 1);
  return std::min(wanted, std::max({length, quick_span, tick}));
}

}  // namespace

// A chained rule's error is about the share of the span that one update covers.
Micros SamplingInterval(const Archetype& archetype, Micros span, std::uint32_t tick_rate) {
  constexpr Micros kSamples = 2'048;
  if (!archetype.has_chained_rules) return kNever;
  const Micros tick = (kSecond + tick_rate - 1) / tick_rate;
  Micros interval = (span + kSamples - 1) / kSamples;
  for (const Rule& rule : archetype.rules) {
    while (interval > tick && Overshoots(archetype, rule, interval)) interval /= 2;
  }
  return std::max(interval, tick);
}

Micros NextFrameOfSpan(const World& world, Micros span, Micros left) {
  for (const Cohort& cohort : world.impl().entities.cohorts()) {
    if (cohort.size > 0 && !IsFrozen(cohort))
      left = std::min(left, SamplingInterval(*cohort.archetype, span, world.tick_rate()));
  }
  return LengthWithFewPulses(world.impl(), LengthWithFewBeats(world.impl(), left));
}

Micros NextChangeOfValues(const ConstEntity& entity) {
  const EntityView state = entity.view();
  // Neither a pulse nor a condition need raise an event.
  Micros next = entity.instances().empty() ? kNever : state.row.time(*state.archetype.wake_column);
  for (const Rule& rule : state.archetype.rules) {
    const Run run = state.PresentRun(rule);
    // A run moves one way only.
    if (run.ValueAt(kMaxTime) == state.Value(rule.target)) continue;
    const Micros wait = rule.interval > 0 ? rule.interval - run.RemainderAt(state.updated_at) : 1;
    next = std::min(next, state.updated_at + wait);
  }
  return next;
}

}  // namespace tickwell
