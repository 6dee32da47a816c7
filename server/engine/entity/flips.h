// What follows when an entity's tests flip: those of its instances, and its thresholds.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/rules/effect.h"
#include "engine/rules/rule.h"
#include "engine/types.h"

namespace tickwell {

// Conditions: an effect's `while` tests, which decide whether its instances are awake or dormant.

// An attribute test fails on an entity without attributes.
inline bool Holds(const Condition& condition, const MutableEntity& entity) {
  if (condition.effect)
    return HasEffect(entity.instances(), *condition.effect) == condition.wants_effect;
  return entity.archetype.has_attributes && entity.view().Holds(condition);
}

// Notes in each instance which of its tests fail now. Returns the rules whose target has an
// attribute test that flipped.
RuleSet TestConditions(const MutableEntity& entity);

// The same for presence tests alone. Attribute tests keep their last truth.
void TestPresence(const MutableEntity& entity);

// Wakes each instance that is in front and failed no test, and makes the others dormant. Returns
// the rules whose modifiers changed.
RuleSet WakeInstances(MutableEntity& entity);

inline RuleSet CheckConditions(MutableEntity& entity) {
  TestConditions(entity);
  return WakeInstances(entity);
}

// When an attribute test of one of the entity's effects will next flip, if no run ends before.
Micros NextFlipOfConditions(const MutableEntity& entity);

// Whether a condition tests the target of a chained rule, whose flips cannot be foreseen.
bool HasChainedCondition(const MutableEntity& entity);

// Thresholds: the events that their flips raise, after an update or a write.

// Raises the event of a threshold that has just flipped, and queues its actions. If the entity has
// thereby entered one that despawns, it is marked so, and that is raised too.
void ReportFlip(MutableEntity& entity, const Threshold& threshold, Micros time, Micros check_time,
                std::vector<Event>& events);

// The same for a flip that a rule brought about. Its cause is the awake instance whose rate bonus
// pushed hardest that way.
void ReportFlipByRule(MutableEntity& entity, const Threshold& threshold, Micros time,
                      std::vector<Event>& events);

// Gives one cause to the events that are raised, and the actions that are queued, since it was
// made.
class CauseScope {
 public:
  CauseScope(MutableEntity& entity, std::vector<Event>& events)
      : actions_(entity.actions),
        events_(events),
        first_action_(actions_.size()),
        first_event_(events.size()) {}

  void SetCause(const Name& effect, const Name& source) const {
    const auto set = [&](auto& items, std::size_t first) {
      for (auto& item : std::span(items).subspan(first)) {
        item.cause_effect = effect;
        item.cause_source = source;
      }
    };
    set(actions_, first_action_);
    set(events_, first_event_);
  }

 private:
  std::vector<QueuedAction>& actions_;
  std::vector<Event>& events_;
  std::size_t first_action_;
  std::size_t first_event_;
};

}  // namespace tickwell
