#include "engine/regeneration/write.h"

#include <algorithm>

#include "engine/regeneration/restart.h"
#include "engine/regeneration/threshold_check.h"

namespace tickwell {
namespace {

RuleSet RulesThatRead(const EntityTemplate& kind, const std::bitset<kMaxAttributes>& slots) {
  RuleSet rules;
  for (std::size_t i = 0; i < kind.rules.size(); ++i) {
    const Rule& rule = kind.rules[i];
    rules[i] = slots[rule.target] || (rule.rate_attribute && slots[*rule.rate_attribute]);
  }
  return rules;
}

bool MayMoveAThreshold(const EntityTemplate& kind, const Writes& writes, RuleSet restarted) {
  return std::ranges::any_of(kind.thresholds, [&](const Threshold& threshold) {
    const auto rule = kind.rule_index_by_slot[threshold.attribute];
    return writes.slots[threshold.attribute] || (rule && restarted[*rule]);
  });
}

void WriteCells(Row row, const Writes& writes, std::size_t index,
                const AttributeCatalog& attributes) {
  for (const auto& [slot, values] : writes.set) row.attribute(slot) = ValueInRow(values, index);
  for (const auto& [slot, values] : writes.add) row.attribute(slot) += ValueInRow(values, index);
  for (const Slot slot : writes.slots_to_clamp) {
    row.attribute(slot) = attributes[slot].bounds.For(row).Clamp(row.attribute(slot));
  }
}

// Returns the rules that the changed effects modify.
RuleSet ChangeEffects(const Subject& subject, const Writes& writes, Micros now,
                      std::vector<Event>& events) {
  RuleSet modified;
  if (subject.effects == nullptr) return modified;
  for (const Effect* effect : writes.remove_effects) {
    const auto is_it = [&](const ActiveEffect& active) { return active.effect == effect; };
    if (std::erase_if(*subject.effects, is_it) == 0) continue;
    modified |= RulesModifiedBy(subject.kind, effect->modifiers);
    subject.Raise(EventType::kEffectEnded, now, events).effect = effect;
  }
  for (const auto& [effect, strength, duration] : writes.apply_effects) {
    ApplyEffect(*subject.effects,
                {effect, strength, duration ? subject.updated_at + *duration : kNever});
    modified |= RulesModifiedBy(subject.kind, effect->modifiers);
  }
  return modified;
}

}  // namespace

bool Write(Subject& subject, const Writes& writes, std::size_t index,
           const AttributeCatalog& attributes, Micros now, std::vector<Event>& events) {
  const EntityTemplate& kind = subject.kind;
  const RuleSet rewritten = RulesThatRead(kind, writes.slots);
  // Most writes can move no threshold, and need not load the cells that thresholds watch.
  const bool checks_thresholds = MayMoveAThreshold(kind, writes, rewritten);
  const ThresholdSet before = checks_thresholds ? subject.state().Truths() : ThresholdSet();

  EndRuns(subject, rewritten);
  WriteCells(subject.row, writes, index, attributes);
  RuleSet modified = ChangeEffects(subject, writes, now, events);

  if (checks_thresholds) {
    const ThresholdSet flipped = before ^ subject.state().Truths();
    for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
      if (flipped[i]) ReportFlip(subject, kind.thresholds[i], now, now, events);
    }
    modified |= RulesModifiedBy(kind, flipped);
  }
  EndRuns(subject, modified & ~rewritten);
  BeginRuns(subject, modified | rewritten);
  return checks_thresholds || writes.ChangesEffects();
}

}  // namespace tickwell
