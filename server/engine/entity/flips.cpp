#include "engine/entity/flips.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tickwell {
namespace {

// Returns whether that flipped the test.
bool NoteTruth(Instance& instance, std::size_t test, bool holds) {
  const auto bit = static_cast<std::uint8_t>(1U << test);
  const bool has_flipped = ((instance.failed_conditions & bit) == 0) != holds;
  if (has_flipped) instance.failed_conditions ^= bit;
  return has_flipped;
}

// Instances of one effect share their tests, so each effect's are visited once.
template <typename Visit>
void ForEachAttributeTest(const MutableEntity& entity, const Visit& visit) {
  if (entity.archetype.rules.empty()) return;
  const Instance* previous = nullptr;
  for (const Instance& instance : entity.instances()) {
    if (previous != nullptr && previous->effect == instance.effect) continue;
    previous = &instance;
    for (const Condition& condition : entity.EffectOf(instance).conditions) {
      if (!condition.effect) visit(condition);
    }
  }
}

// The awake instance whose rate bonus pushes the attribute hardest that way. Null if none does.
const Instance* HardestPush(const MutableEntity& entity, Slot attribute, bool is_upward) {
  const Instance* hardest = nullptr;
  double most = 0;
  for (const Instance& instance : entity.instances()) {
    for (const Modifier& modifier : entity.EffectOf(instance).modifiers) {
      const double bonus = modifier.rate_bonus * instance.strength;
      const double push = is_upward ? bonus : -bonus;
      if (!instance.is_awake || modifier.target != attribute || push <= most) continue;
      hardest = &instance;
      most = push;
    }
  }
  return hardest;
}

}  // namespace

RuleSet TestConditions(const MutableEntity& entity) {
  RuleSet flipped;
  if (!entity.archetype.has_conditions) return flipped;
  for (Instance& instance : entity.instances()) {
    std::size_t test = 0;
    for (const Condition& condition : entity.EffectOf(instance).conditions) {
      const bool has_flipped = NoteTruth(instance, test++, Holds(condition, entity));
      if (has_flipped && !condition.effect)
        flipped |= entity.archetype.RulesFor(condition.attribute);
    }
  }
  return flipped;
}

void TestPresence(const MutableEntity& entity) {
  for (Instance& instance : entity.instances()) {
    const std::vector<Condition>& conditions = entity.EffectOf(instance).conditions;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      if (conditions[i].effect) NoteTruth(instance, i, Holds(conditions[i], entity));
    }
  }
}

RuleSet WakeInstances(MutableEntity& entity) {
  RuleSet modified;
  for (Instance& instance : entity.instances()) {
    const Effect& effect = entity.EffectOf(instance);
    const bool may_act = instance.is_in_front && instance.failed_conditions == 0;
    const bool is_awake = may_act && !entity.IsPaused(effect);
    if (is_awake && instance.is_awake) continue;
    if (is_awake != instance.is_awake) {
      modified |= RulesModifiedBy(entity.archetype, effect.modifiers);
      if (effect.aura) entity.must_retrack = true;
    }
    instance.SetAwake(effect, is_awake, entity.updated_at);
    if (!may_act && !effect.keep_progress) instance.set_clock(0);
  }
  return modified;
}

Micros NextFlipOfConditions(const MutableEntity& entity) {
  Micros flip = kNever;
  ForEachAttributeTest(entity, [&](const Condition& condition) {
    flip = std::min(flip, entity.view().NextFlip(condition));
  });
  return flip;
}

bool HasChainedCondition(const MutableEntity& entity) {
  bool is_found = false;
  ForEachAttributeTest(entity, [&](const Condition& condition) {
    const Rule* rule = entity.archetype.RuleFor(condition.attribute);
    is_found = is_found || (rule != nullptr && rule->chained);
  });
  return is_found;
}

void ReportFlip(MutableEntity& entity, const Threshold& threshold, Micros time, Micros check_time,
                std::vector<Event>& events) {
  const auto raise = [&](EventType type, Micros at) -> Event& {
    Event& event = entity.Raise(type, at, events);
    event.threshold = threshold.name;
    event.config_index =
        static_cast<std::uint16_t>(&threshold - entity.archetype.thresholds.data());
    return event;
  };
  Event& flip = raise(EventType::kThreshold, time);
  flip.value = entity.view().Value(threshold.attribute);
  flip.entered =
      ComparisonOf(threshold, entity.row, entity.archetype.semantics).HoldsFor(flip.value);
  entity.Queue(flip.entered ? threshold.on_enter : threshold.on_exit);
  if (!threshold.despawn || !flip.entered || entity.is_despawned) return;
  entity.is_despawned = true;
  raise(EventType::kDespawned, check_time);
}

[[gnu::flatten]] void ReportFlipByRule(MutableEntity& entity, const Threshold& threshold,
                                       Micros time, std::vector<Event>& events) {
  const std::size_t first = events.size();
  const CauseScope scope(entity, events);
  ReportFlip(entity, threshold, time, entity.updated_at, events);
  const bool is_upward = events[first].entered == threshold.test.HoldsAbove();
  if (const Instance* instance = HardestPush(entity, threshold.attribute, is_upward))
    scope.SetCause(entity.EffectOf(*instance).name, instance->source);
}

}  // namespace tickwell
