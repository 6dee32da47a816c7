#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/row.h"
#include "engine/config.h"
#include "engine/queries.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/effect.h"
#include "engine/rules/rule.h"
#include "engine/rules/semantics.h"
#include "engine/types.h"

namespace tickwell {

// With `spread`, a tier's entities fall due in this many groups, by id.
inline constexpr std::size_t kSpreadGroups = 8;

// High, Medium and Low have a distance. Off is all that lies beyond.
inline constexpr std::size_t kBoundedTiers = 3;

// The simulation LOD trait with its defaults filled in. Without variable ticking the intervals are
// 0 and the policy is to tick, which makes every tier due on every frame.
struct LodSettings {
  // An entity enters a tier within the first squared distance, and stays within the second.
  std::array<double, kBoundedTiers> enter_reach2{};
  std::array<double, kBoundedTiers> stay_reach2{};
  std::array<std::optional<std::uint32_t>, kBoundedTiers> max_count;

  std::array<Micros, kTiers.size()> interval{};
  OffPolicy off_policy = OffPolicy::kTick;
  bool variable_ticking = false;
  bool spread = false;
  bool catch_up_on_write = true;

  // No less than a length that can be squared, even if all the distances are 0.
  double WidestReach() const { return std::max(std::sqrt(stay_reach2.back()), 1e-100); }
};

struct MovementSettings {
  double speed = 1;
  std::optional<Slot> speed_attribute;  // No rule targets it, so its cell is its value.
};

// A named test of one attribute. Its truth is never stored: it is checked after every update and
// write, so it always follows from the attribute's value.
struct Threshold {
  Name name;
  Slot attribute = 0;
  Comparison test;
  std::vector<Modifier> modifiers;  // Held while the test holds.
  bool despawn = false;
  std::optional<Slot> of;  // An attribute whose value multiplies the test's limit.
  std::vector<Action> on_enter;
  std::vector<Action> on_exit;

  bool HasActions() const { return !on_enter.empty() || !on_exit.empty(); }
  // Whether a flip changes what happens next, and so cuts an update.
  bool Cuts() const { return despawn || !modifiers.empty() || HasActions(); }

  template <typename Visit>
  void ForEachAction(const Visit& visit) const {
    std::ranges::for_each(on_enter, visit);
    std::ranges::for_each(on_exit, visit);
  }
  // Whether its actions apply an effect that leads to an aura.
  bool LeadsToAura() const;
};

// Some of an archetype's thresholds, by their index in the config: those that hold, or that
// flipped.
using ThresholdSet = std::bitset<kMaxThresholds>;

// An entity config, compiled: all that its entities share, and the columns of their rows.
struct Archetype {
  std::size_t index = 0;  // In the config.
  Name name;
  bool has_attributes = false;
  Regeneration regeneration = Regeneration::kAbsent;
  std::vector<double> initial;  // By slot. Empty without the attributes trait.
  std::vector<Threshold> thresholds;
  std::vector<Rule> rules;  // Those that run, in authored order.
  std::optional<LodSettings> lod;
  std::vector<EffectIndex> starting_effects;
  std::optional<MovementSettings> movement;
  // Archetypes with LOD and a similar reach form a layer, which shares an octree and an index of
  // the viewers. Any other is a layer of its own. This is the index of its layer's widest
  // archetype.
  std::size_t layer = 0;
  std::uint64_t seed = 0;  // The config's.

  // The rest is filled in by LayOut.

  // These belong to the config. Without the attributes trait, there are no stats.
  std::span<const Effect> effects;
  std::span<const Stat> stats;
  std::span<const SlotBounds> ratios;  // The attributes with `keep_ratio`.
  bool has_conditions = false;         // Whether any effect has.
  bool has_auras = false;              // Likewise.

  // Of any effect, or of its thresholds.
  bool has_actions = false;
  bool rolls = false;
  bool has_threshold_actions = false;
  // Whether a threshold with actions tests a chained rule's target, so that any update may run
  // them.
  bool acts_on_chained = false;
  bool is_always_prompt = false;

  std::vector<std::optional<std::uint8_t>> rule_index_by_slot;
  bool has_chained_rules = false;
  RuleSet modifiable_rules;
  bool has_threshold_modifiers = false;
  // Whether a wake can do more than raise an event, so that runs must not be read past one.
  bool has_cuts = false;
  // Whether a test that can bring on a rest has an `of`.
  bool has_moving_limits = false;
  // Whether its tests or actions may go on cutting an update without end, even with no pulse.
  bool can_oscillate = false;
  // An update that covers no more time than this is quick, whatever the entity holds.
  Micros max_quick_span = kNever;
  // See CostOfCheck.
  std::size_t cost_of_check = 0;
  std::size_t cost_of_instance = 0;
  Semantics semantics;
  // The time of the entity's last update apart from its cohort. Only where there can be one.
  std::optional<Column> stamp_column;
  // When a test of one of its runs will next flip, an instance pulse or end, or its route end. Only
  // where one can.
  std::optional<Column> wake_column;
  // The next cut of an entity that is prompt. Only where such an entity can lag, or beats need it.
  std::optional<Column> cut_column;
  std::size_t column_count = 0;

  void SetSemantics(const Semantics& chosen);

  // Visits those of every effect, and those of its thresholds.
  template <typename Visit>
  void ForEachAction(const Visit& visit) const {
    for (const Effect& effect : effects) effect.ForEachAction(visit);
    for (const Threshold& threshold : thresholds) threshold.ForEachAction(visit);
  }

  // Whether time stands still for its entities in that tier.
  bool FreezesIn(Tier tier) const {
    return tier == Tier::kOff && lod->off_policy == OffPolicy::kFreeze;
  }

  // The rule that targets the attribute, or null.
  const Rule* RuleFor(Slot slot) const {
    const auto index_of_rule = rule_index_by_slot[slot];
    return index_of_rule ? &rules[*index_of_rule] : nullptr;
  }

  // RuleFor as a set. It is empty without the attributes trait.
  RuleSet RulesFor(Slot slot) const {
    const auto index_of_rule = has_attributes ? rule_index_by_slot[slot] : std::nullopt;
    return index_of_rule ? RuleSet(1U << *index_of_rule) : RuleSet();
  }

  // For prefetching: all the columns, and those that hold some attributes' values.
  std::vector<Column> AllColumns() const;
  std::vector<Column> ColumnsToRead(std::span<const Slot> slots) const;

  // RuleFor, but only if the attribute's cell holds the start of a run and not the value itself.
  const Rule* RunFor(Slot slot) const {
    const Rule* rule = RuleFor(slot);
    return rule != nullptr && !rule->chained ? rule : nullptr;
  }
};

// Works out which rules are chained, and gives the archetype the columns that its traits need and
// no others. It drops any rule with an invalid slot, so that no entity loop has to look for one.
void LayOut(Archetype& archetype, std::span<const Effect> effects,
            const AttributeCatalog& attributes);

void AssignLayers(std::span<Archetype> archetypes);

RuleSet RulesModifiedBy(const Archetype& archetype, std::span<const Modifier> modifiers);
RuleSet RulesModifiedBy(const Archetype& archetype, ThresholdSet thresholds);

}  // namespace tickwell
