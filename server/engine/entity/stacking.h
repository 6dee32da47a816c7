// Gaining and losing instances, by each effect's stacking policy. This decides which are in front.
// Whoever calls it must then check the conditions, which decides which are awake.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/entity/instance.h"
#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/effect.h"
#include "engine/rules/rule.h"
#include "engine/types.h"

namespace tickwell {

// Applies the effect at the time `now`. Returns the source of the instance that this pushed out, if
// there is one. A `progress` is for an instance that is carried over from elsewhere.
std::optional<Name> ApplyEffect(InstanceList& list, const EffectToApply& application,
                                const Name& source, Micros now, Micros progress = 0);

void RemoveInstance(const MutableEntity& entity, std::size_t index);

// What a command takes off an effect, from its oldest instance on. One of the two amounts is 0.
struct EffectToReduce {
  const Effect* effect = nullptr;
  double strength = 0;
  std::size_t instances = 0;
};

// The instances that an entity starts with, if it is spawned at `now`.
InstanceList StartingInstances(const Archetype& archetype, Micros now);

// How long an instance has still to live. In a queue, that is only its own time in front.
std::optional<Micros> OwnTimeLeft(const MutableEntity& entity, std::size_t index);

// Applies and removes an entity's instances, raises an event for each, and gathers what
// follows for the rest of the entity.
class EffectChanges {
 public:
  // `now` is the time of the events.
  EffectChanges(MutableEntity& entity, Micros now, std::vector<Event>& events)
      : entity_(entity), now_(now), events_(events) {}

  void Apply(const EffectToApply& application, const Name& source, bool is_reported = true);
  void Reduce(EffectToReduce reduction);

  template <typename Predicate>
  void RemoveIf(const Predicate& goes) {
    for (std::size_t i = 0; i < entity_.instances().size();) {
      if (goes(entity_.instances()[i])) {
        Remove(i);
      } else {
        ++i;
      }
    }
  }

  void RemoveEnded() {
    RemoveIf([&](const Instance& instance) { return instance.ends_at() <= entity_.updated_at; });
  }

  // The rules that must begin a new run because of these changes.
  RuleSet rules() const { return rules_; }
  // The attributes that these changes count as writing.
  const SlotSet& slots() const { return slots_; }
  // Whether any of the effects pulses, or makes its entity prompt.
  bool may_cut() const { return may_cut_; }

 private:
  void Remove(std::size_t index);

  void Note(const Effect& effect) {
    rules_ |= RulesModifiedBy(entity_.archetype, effect.modifiers);
    if (entity_.archetype.has_attributes) slots_ |= effect.stat_slots;
    if (effect.aura) entity_.must_retrack = true;
    if (effect.every || effect.leads_to_aura) may_cut_ = true;
  }

  void Report(EventType type, const Effect& effect, const Name& source) {
    Event& event = entity_.Raise(type, now_, events_);
    event.effect = effect.name;
    event.config_index = effect.index;
    event.source = source;
  }

  MutableEntity& entity_;
  Micros now_;
  std::vector<Event>& events_;
  RuleSet rules_;
  SlotSet slots_;
  bool may_cut_ = false;
};

}  // namespace tickwell
