// Ending one run of a rule and beginning the next, at the time of the subject's last update.
#pragma once

#include <span>

#include "engine/effects/modifier.h"
#include "engine/entity_template.h"
#include "engine/regeneration/entity_state.h"
#include "engine/regeneration/rule.h"
#include "engine/regeneration/subject.h"

namespace tickwell {

RuleSet RulesModifiedBy(const EntityTemplate& kind, std::span<const Modifier> modifiers);
RuleSet RulesModifiedBy(const EntityTemplate& kind, ThresholdSet thresholds);

// What all the modifiers that are held for one rule come to.
struct Modification {
  double scale = 1;
  double bonus = 0;
  bool suspends = false;

  double Of(double base_rate) const { return base_rate * scale + bonus; }
};

Modification ModificationOf(const Subject& subject, const Rule& rule, ThresholdSet truths);

// Afterwards each target's cell holds its present value, ready to be written. The remainder stays.
void EndRuns(const Subject& subject, RuleSet rules);

// Gives rules whose runs have just ended the modifiers that are now held.
void BeginRuns(const Subject& subject, RuleSet rules);

// Makes a rule whose run has just begun do nothing until its next one.
inline void StopRun(const Subject& subject, const Rule& rule) {
  if (rule.anchor_column) subject.row.set_time(*rule.anchor_column, kNever);
}

// Fixes every value as it is now, so that neither a later read nor a kernel moves it on.
void StopAllRuns(const Subject& subject);

}  // namespace tickwell
