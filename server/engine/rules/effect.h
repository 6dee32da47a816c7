#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/row.h"
#include "engine/config.h"
#include "engine/queries.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/semantics.h"
#include "engine/types.h"

namespace tickwell {

// An effect's index in its config.
using EffectIndex = std::uint16_t;
struct Effect;

// One test of an effect's `while`, a write's or an action's `require` or a query's `where`, with
// its names resolved.
struct Condition {
  // Set for a presence test, which holds if having an instance of it equals `wants_effect`.
  std::optional<EffectIndex> effect;
  bool wants_effect = true;

  // Otherwise it is an attribute test.
  Slot attribute = 0;
  Comparison test;
  std::optional<Slot> of;
};

inline bool AnyTestsAnAttribute(std::span<const Condition> conditions) {
  return std::ranges::any_of(conditions, [](const Condition& one) { return !one.effect; });
}

// What a threshold or an attribute test compares with on one entity. No rule targets `of`, so its
// cell is its value.
template <typename Test>
Comparison ComparisonOf(const Test& tested, ConstRow row, const Semantics& semantics) {
  if (!tested.of) return tested.test;
  const double factor = row.attribute(*tested.of);
  return {tested.test.relation, Tidy(factor, tested.test.limit * factor, semantics.tidy_below)};
}

// A change to the rate of one rule, held by a threshold that is true or an instance that is awake.
struct Modifier {
  Slot target = 0;
  double rate_scale = 1;
  double rate_bonus = 0;
  bool suspend = false;
};

// A change to the value of a stat, held by an instance that is in front and whose tests hold.
struct ValueModifier {
  Slot target = 0;
  double bonus = 0;
  double percent = 0;
  double scale = 1;
};

// One thing that a pulse or an action sets or adds.
struct Amount {
  Slot attribute = 0;
  Column column = 0;  // Where it goes: the attribute's own, or a stat's base.
  double amount = 0;
  std::optional<Slot> of;
};

struct EffectToApply {
  const Effect* effect = nullptr;
  double strength = 1;
  std::optional<Micros> duration;
};

// A write that an entity makes to itself.
struct Action {
  std::vector<Condition> requirements;
  std::optional<double> chance;
  std::vector<Amount> set;
  std::vector<Amount> add;
  WrittenSlots written;  // By `set` and `add`.
  std::vector<EffectIndex> remove_effects;
  std::vector<EffectToApply> apply_effects;
  bool repeats = false;
};

struct Aura {
  const Effect* granted = nullptr;
  std::optional<double> radius;
  std::vector<bool> reaches;  // By archetype. It allows for `same` and `other` needing attributes.
  // Only calls change these, so their cells are their values.
  std::optional<Slot> same;
  std::optional<Slot> other;
  bool includes_self = false;
};

// An effect with its names compiled to slots.
struct Effect {
  Name name;
  std::optional<Micros> duration;      // Without one, it lasts until it is removed.
  std::optional<double> max_strength;  // With one, its strengths add up.
  std::vector<Modifier> modifiers;     // Those that change a rate.
  std::optional<Micros> every;         // With one, it pulses.
  EffectIndex index = 0;
  Stacking stacking = Stacking::kMerge;
  std::size_t max_instances = 1;
  std::vector<Condition> conditions;
  bool keep_progress = false;

  std::vector<Amount> add;
  WrittenSlots pulse_slots;

  std::vector<ValueModifier> value_modifiers;
  // Gaining or losing an instance counts as a write to all of these: its own stats, those of the
  // effects whose `while` names it, and the attributes that they bound.
  SlotSet stat_slots;
  bool changes_stats = false;  // Whether there are any.

  std::vector<Action> on_pulse;
  std::vector<Action> on_end;
  bool pauses_offline = false;

  std::optional<Aura> aura;
  bool leads_to_aura = false;      // It has one, or its actions apply an effect that leads to one.
  bool is_granted = false;         // By some aura.
  bool is_granted_to_all = false;  // By one without a radius.

  std::vector<Slot> slots_read;  // By its pulses and conditions, for prefetching.

  // Whether it only holds rate modifiers for a time, in one instance that is always awake.
  bool IsPlain() const {
    return stacking == Stacking::kMerge && !every && conditions.empty() && value_modifiers.empty();
  }

  template <typename Visit>
  void ForEachAction(const Visit& visit) const {
    std::ranges::for_each(on_pulse, visit);
    std::ranges::for_each(on_end, visit);
  }

  // Whether only one of its instances is in front at a time.
  bool HasOneInFront() const {
    return stacking == Stacking::kStrongest || stacking == Stacking::kQueue;
  }
};

}  // namespace tickwell
