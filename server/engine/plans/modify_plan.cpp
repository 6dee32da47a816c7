#include "engine/plans/modify_plan.h"

#include <cstddef>
#include <string>

#include "engine/limits.h"
#include "engine/problems.h"

namespace tickwell {
namespace {

// A maximum is clamped before the attributes that it bounds, and a write to it is one to them too.
void FindWrittenSlots(const AttributeCatalog& attributes, Writes& writes) {
  for (const SlotColumn& column : writes.set) writes.slots.set(column.slot);
  for (const SlotColumn& column : writes.add) writes.slots.set(column.slot);
  for (const Slot slot : attributes.clamp_order()) {
    const auto& max_attribute = attributes[slot].bounds.max_attribute;
    if (max_attribute && writes.slots[*max_attribute]) writes.slots.set(slot);
    if (writes.slots[slot]) writes.slots_to_clamp.push_back(slot);
  }
}

void ResolveRemovals(const CompiledConfig& config, const std::vector<std::string>& names,
                     Writes& writes, Problems& problems) {
  const FieldPath path("remove_effects");
  if (!problems.CheckCount(path, names.size(), kMaxColumnsInRequest)) return;
  for (std::size_t i = 0; i < names.size(); ++i) {
    writes.remove_effects.push_back(config.FindEffect(names[i], path[i], problems));
  }
}

void ResolveApplications(const CompiledConfig& config,
                         const std::vector<EffectApplication>& applications, Writes& writes,
                         Problems& problems) {
  const FieldPath path("apply_effects");
  if (!problems.CheckCount(path, applications.size(), kMaxColumnsInRequest)) return;
  for (std::size_t i = 0; i < applications.size(); ++i) {
    const auto& [name, strength, duration] = applications[i];
    const Effect* effect = config.FindEffect(name, path[i] / "name", problems);
    problems.CheckPositive(path[i] / "strength", strength);
    if (duration) problems.CheckPositiveDuration(path[i] / "duration", *duration);
    if (effect != nullptr)
      writes.apply_effects.push_back({effect, strength, duration ? duration : effect->duration});
  }
}

}  // namespace

Result<ModifyPlan> PlanModify(const CompiledConfig& config, const ModifyCommand& command) {
  Problems problems;
  const std::size_t rows = command.ids.size() + command.keys.size();
  ModifyPlan plan{
      .writes = {.set = ResolveColumns(config, command.set, rows, FieldPath("set"), problems),
                 .add = ResolveColumns(config, command.add, rows, FieldPath("add"), problems)},
      .requirements = ResolveTests(config, command.require, FieldPath("require"), problems),
      .returned = ResolveAttributes(config, command.return_attributes,
                                    FieldPath("return_attributes"), problems)};
  // A guard that lost its entity would let everything through.
  if (rows == 0 && !command.require.empty())
    problems.Error(FieldPath("require"), "no entity is named to test; give `ids` or `keys`");
  ResolveRemovals(config, command.remove_effects, plan.writes, problems);
  ResolveApplications(config, command.apply_effects, plan.writes, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  FindWrittenSlots(config.attributes, plan.writes);
  return plan;
}

}  // namespace tickwell
