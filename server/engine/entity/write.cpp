#include "engine/entity/write.h"

#include <algorithm>

#include "engine/entity/restart.h"
#include "engine/entity/threshold_check.h"

namespace tickwell {
namespace {

RuleSet RulesThatRead(const Archetype& kind, const std::bitset<kMaxAttributes>& slots) {
  RuleSet rules;
  for (std::size_t i = 0; i < kind.rules.size(); ++i) {
    const Rule& rule = kind.rules[i];
    rules[i] = slots[rule.target] || (rule.rate_attribute && slots[*rule.rate_attribute]);
  }
  return rules;
}

bool MayMoveAThreshold(const Archetype& kind, const Writes& writes, RuleSet restarted) {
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
RuleSet ChangeEffects(const MutableEntity& entity, const Writes& writes, Micros now,
                      std::vector<Event>& events) {
  RuleSet modified;
  if (entity.effects == nullptr) return modified;
  for (const Effect* effect : writes.remove_effects) {
    const auto is_it = [&](const ActiveEffect& active) { return active.effect == effect; };
    if (std::erase_if(*entity.effects, is_it) == 0) continue;
    modified |= RulesModifiedBy(entity.kind, effect->modifiers);
    entity.Raise(EventType::kEffectEnded, now, events).effect = effect;
  }
  for (const auto& [effect, strength, duration] : writes.apply_effects) {
    ApplyEffect(*entity.effects,
                {effect, strength, duration ? entity.updated_at + *duration : kNever});
    modified |= RulesModifiedBy(entity.kind, effect->modifiers);
  }
  return modified;
}

}  // namespace

bool Write(MutableEntity& entity, const Writes& writes, std::size_t index,
           const AttributeCatalog& attributes, Micros now, std::vector<Event>& events) {
  const Archetype& kind = entity.kind;
  const RuleSet rewritten = RulesThatRead(kind, writes.slots);
  // Most writes can move no threshold, and need not load the cells that thresholds watch.
  const bool checks_thresholds = MayMoveAThreshold(kind, writes, rewritten);
  const ThresholdSet before = checks_thresholds ? entity.view().Truths() : ThresholdSet();

  EndRuns(entity, rewritten);
  WriteCells(entity.row, writes, index, attributes);
  RuleSet modified = ChangeEffects(entity, writes, now, events);

  if (checks_thresholds) {
    const ThresholdSet flipped = before ^ entity.view().Truths();
    for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
      if (flipped[i]) ReportFlip(entity, kind.thresholds[i], now, now, events);
    }
    modified |= RulesModifiedBy(kind, flipped);
  }
  EndRuns(entity, modified & ~rewritten);
  BeginRuns(entity, modified | rewritten);
  return checks_thresholds || writes.ChangesEffects();
}

}  // namespace tickwell
