#include "engine/modify.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/base/event_order.h"
#include "engine/base/names.h"
#include "engine/entity/conditions.h"
#include "engine/plans/modify_plan.h"
#include "engine/storage/entity_access.h"
#include "engine/world/entity_write.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"
#include "engine/world/writer.h"

namespace tickwell {
namespace {

Status CheckHaveAttributes(const WorldImpl& world, const Targets& targets) {
  if (std::ranges::all_of(world.config.archetypes, &Archetype::has_attributes)) return {};
  const EntityStore& entities = world.entities;
  for (const EntityId id : targets.ids) {
    if (id == kMissing || entities[id].kind().has_attributes) continue;
    return InvalidArgument("ids: entity {} is a {}, which has no attributes trait; leave it out",
                           ToNumber(id), Quoted(entities[id].kind().name));
  }
  return {};
}

std::string DescribeFailure(const Condition& test, const MutableEntity& state,
                            const AttributeCatalog& attributes) {
  const std::uint64_t id = ToNumber(state.row.id());
  if (test.effect) {
    return fmt::format("entity {} {} {}", id, test.wants_effect ? "lacks" : "has",
                       Quoted(state.kind.effects[*test.effect].name));
  }
  const auto [relation, limit] = ComparisonOf(test, state.row);
  return fmt::format("{} of entity {} is {}, which fails `{}: {}`",
                     Quoted(attributes.names()[test.attribute]), id,
                     state.view().Value(test.attribute), NameOf(relation), limit);
}

Status CheckRequirementsOf(const MutableEntity& state, const ModifyPlan& plan,
                           const AttributeCatalog& attributes) {
  for (std::size_t i = 0; i < plan.requirements.size(); ++i) {
    if (Holds(plan.requirements[i], state)) continue;
    return Refusal(StatusCode::kFailedPrecondition, "require[{}]: {}; nothing was changed", i,
                   DescribeFailure(plan.requirements[i], state, attributes));
  }
  return {};
}

// Rehearses the command on scratch copies, since an entity that is named twice must meet the
// requirements again after its first write.
Status CheckRequirements(const WorldImpl& world, const ModifyPlan& plan, const Targets& targets,
                         bool skip_missing) {
  struct Rehearsal {
    EntityRecord scratch;
    std::optional<MutableEntity> state;
  };
  std::unordered_map<EntityId, Rehearsal> rehearsals;
  std::vector<Event> ignored;
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    if (targets.ids[i] == kMissing) continue;
    const ConstEntity entity = world.entities[targets.ids[i]];
    auto& [scratch, state] = rehearsals[targets.ids[i]];
    if (!state) state.emplace(CopyToScratch(entity, scratch));
    ignored.clear();
    if (CatchesUp(entity.cohort, plan.writes)) Advance(*state, world.time, ignored);
    if (state->is_despawned) {
      if (skip_missing) continue;
      return Refusal(StatusCode::kFailedPrecondition,
                     "require: entity {} is despawned by a threshold before this write; leave it "
                     "out, or set `skip_missing`",
                     ToNumber(targets.ids[i]));
    }
    TICKWELL_RETURN_IF_ERROR(CheckRequirementsOf(*state, plan, world.config.attributes));
    Write(*state, plan.writes, i, world.time, ignored);
  }
  return {};
}

}  // namespace

Result<ModifyResult> Modify(World& world, const ModifyCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(ModifyPlan plan, PlanModify(impl.config, command));
  plan.writes.source = impl.sources.Intern(command.source);
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  if (plan.NeedsAttributes()) TICKWELL_RETURN_IF_ERROR(CheckHaveAttributes(impl, targets));
  if (!plan.requirements.empty()) {
    TICKWELL_RETURN_IF_ERROR(CheckRequirements(impl, plan, targets, command.skip_missing));
  }

  impl.ClearEvents();
  ModifyResult result{.skipped = std::move(targets.skipped)};
  for (const std::size_t row : WriteEntities(impl, plan, targets.ids, result)) {
    if (row < command.ids.size()) {
      result.skipped.ids.push_back(command.ids[row]);
    } else {
      result.skipped.keys.push_back(command.keys[row - command.ids.size()]);
    }
  }
  result.events = ThresholdEventsIn(impl.events);
  return result;
}

}  // namespace tickwell
