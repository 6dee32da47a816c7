#include "engine/plans/modify_plan.h"

#include <cstddef>
#include <string>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/types.h"

namespace tickwell {
namespace {

SlotSet SlotsNamedBy(const Writes& writes) {
  SlotSet slots;
  for (const SlotColumn& column : writes.set) slots.set(column.slot);
  for (const SlotColumn& column : writes.add) slots.set(column.slot);
  return slots;
}

void CheckSource(const std::string& source, const FieldPath& path, Problems& problems) {
  if (source.size() <= kMaxSourceBytes) return;
  AddPastLimit(problems, path,
               fmt::format("{} is {} bytes long, past the limit of {}; shorten it", Quoted(source),
                           source.size(), kMaxSourceBytes));
}

void CheckSources(const ModifyCommand& command, Problems& problems) {
  CheckSource(command.source, FieldPath("source"), problems);
  const FieldPath path("remove_sources");
  if (!CheckCount(problems, path, command.remove_sources.size(), kMaxColumnsInRequest)) return;
  for (std::size_t i = 0; i < command.remove_sources.size(); ++i) {
    CheckSource(command.remove_sources[i], path[i], problems);
    if (command.remove_sources[i].empty())
      AddError(problems, path[i], "is empty; name a source, or remove the effect by its name");
  }
}

std::vector<EffectToReduce> ResolveReductions(const CompiledConfig& config,
                                              const std::vector<EffectReduction>& reductions,
                                              Problems& problems) {
  const FieldPath path("reduce_effects");
  std::vector<EffectToReduce> resolved;
  if (!CheckCount(problems, path, reductions.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < reductions.size(); ++i) {
    const auto& [name, strength, instances] = reductions[i];
    resolved.push_back({ResolveEffect(config, name, path[i] / "name", problems),
                        strength.value_or(0), instances.value_or(0)});
    if (strength.has_value() == instances.has_value())
      AddError(problems, path[i], "it needs one amount; give either `strength` or `instances`");
    if (strength) CheckPositive(problems, path[i] / "strength", *strength);
    if (instances) CheckPositive(problems, path[i] / "instances", *instances);
  }
  return resolved;
}

}  // namespace

Result<ModifyPlan> PlanModify(const CompiledConfig& config, const ModifyCommand& command) {
  Problems problems;
  const std::size_t rows = command.ids.size() + command.keys.size();
  ModifyPlan plan;
  plan.writes.set = ResolveColumns(config, command.set, rows, FieldPath("set"), problems);
  plan.writes.add = ResolveColumns(config, command.add, rows, FieldPath("add"), problems);
  plan.writes.remove_sources = command.remove_sources;
  plan.requirements = ResolveTests(config, command.require, FieldPath("require"), problems);
  plan.returned = ResolveAttributes(config, command.return_attributes,
                                    FieldPath("return_attributes"), problems);
  // A guard that lost its entity would let everything through.
  if (rows == 0 && !command.require.empty())
    AddError(problems, FieldPath("require"), "no entity is named to test; give `ids` or `keys`");
  plan.writes.remove_effects =
      ResolveEffects(config, command.remove_effects, FieldPath("remove_effects"), problems);
  plan.writes.reduce_effects = ResolveReductions(config, command.reduce_effects, problems);
  plan.writes.apply_effects =
      ResolveApplications(config, command.apply_effects, FieldPath("apply_effects"), problems);
  CheckSources(command, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  plan.writes.written = config.attributes.Written(SlotsNamedBy(plan.writes));
  return plan;
}

}  // namespace tickwell
