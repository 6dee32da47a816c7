// Ending one run of a rule and beginning the next, at the time of the entity's last update.
#pragma once

#include <span>

#include "engine/entity/entity_view.h"
#include "engine/entity/mutable_entity.h"
#include "engine/queries.h"
#include "engine/rules/archetype.h"
#include "engine/rules/rule.h"

namespace tickwell {

// What all the modifiers that are held for one rule come to.
struct Modification {
  double scale = 1;
  double bonus = 0;  // Per the rule's unit.
  bool suspends = false;

  // Takes in one holder's modifier of the target, if it has one.
  void Add(std::span<const Modifier> modifiers, Slot target, double strength);
  double Of(double base_rate) const { return base_rate * scale + bonus; }
};

Modification ModificationOf(const MutableEntity& entity, const Rule& rule, ThresholdSet truths);

// Afterwards each target's cell holds its present value, ready to be written. The remainder stays.
void EndRuns(const MutableEntity& entity, RuleSet rules);

// Gives rules whose runs have just ended the modifiers that are now held.
void BeginRuns(const MutableEntity& entity, RuleSet rules);

// Makes a rule whose run has just begun do nothing until its next one.
inline void StopRun(const MutableEntity& entity, const Rule& rule) {
  if (rule.anchor_column) entity.row.set_time(*rule.anchor_column, kNever);
}

// Fixes every value as it is now, so that neither a later read nor a kernel moves it on.
void StopAllRuns(const MutableEntity& entity);

}  // namespace tickwell
