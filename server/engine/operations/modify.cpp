
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/event_list.h"
#include "engine/entity/flips.h"
#include "engine/hosting.h"
#include "engine/plans/modify_plan.h"
#include "engine/storage/entity.h"
#include "engine/world/catch_up.h"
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
    if (id == kMissing || entities[id].archetype().has_attributes) continue;
    return InvalidArgument("ids: entity {} is a {}, which has no attributes trait; leave it out",
                           ToNumber(id), Quoted(entities[id].archetype().name));
  }
  return {};
}

std::string DescribeFailure(const Condition& test, const MutableEntity& state,
                            const AttributeCatalog& attributes) {
  const std::uint64_t id = ToNumber(state.row.id());
  if (test.effect) {
    return fmt::format("entity {} {} {}", id, test.wants_effect ? "lacks" : "has",
                       Quoted(state.archetype.effects[*test.effect].name));
  }
  const auto [relation, limit] = ComparisonOf(test, state.row, state.archetype.semantics);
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

std::vector<EntityId> RepeatedIds(std::vector<EntityId> ids) {
  std::ranges::sort(ids);
  std::vector<EntityId> repeated;
  for (auto id = ids.begin(); (id = std::adjacent_find(id, ids.end())) != ids.end(); ++id)
    repeated.push_back(*id);
  return repeated;
}

// Rehearses the command on scratch copies. An entity that is named twice keeps its copy, since it
// must meet the requirements again after its first write.
Status CheckRequirements(const WorldImpl& world, const ModifyPlan& plan, const Targets& targets,
                         bool skip_missing) {
  struct Rehearsal {
    EntityRecord scratch;
    std::optional<MutableEntity> state;
  };
  const std::vector<EntityId> repeated = RepeatedIds(targets.ids);
  std::unordered_map<EntityId, Rehearsal> rehearsals;
  Rehearsal single;
  std::vector<Event> ignored;
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    if (targets.ids[i] == kMissing) continue;
    const ConstEntity entity = world.entities[targets.ids[i]];
    const bool is_repeated = std::ranges::binary_search(repeated, targets.ids[i]);
    auto& [scratch, state] = is_repeated ? rehearsals[targets.ids[i]] : single;
    if (!state || !is_repeated) state.emplace(CopyToScratch(entity, scratch));
    ignored.clear();
    if (CatchesUp(entity, plan.writes)) world.checkpoints->Advance(*state, world.time, ignored);
    if (state->is_despawned) {
      if (skip_missing) continue;
      return Refusal(StatusCode::kFailedPrecondition,
                     "require: entity {} is despawned by a threshold before this write; leave it "
                     "out, or set `skip_missing`",
                     ToNumber(targets.ids[i]));
    }
    TICKWELL_RETURN_IF_ERROR(CheckRequirementsOf(*state, plan, world.config.attributes));
    if (is_repeated) Write(*state, plan.writes, i, world.time, ignored);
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
  const auto catches_up = [&](const ConstEntity& entity) { return CatchesUp(entity, plan.writes); };
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(impl, targets.ids, impl.event_limit, catches_up));
  if (!plan.requirements.empty()) {
    TICKWELL_RETURN_IF_ERROR(CheckRequirements(impl, plan, targets, command.skip_missing));
  }

  impl.ClearEvents();
  ModifyResult result{.skipped = std::move(targets.skipped)};
  for (const std::size_t row : WriteEntities(impl, plan, targets.ids, result))
    SkipRow(command, row, result.skipped);
  result.events = ThresholdEventsIn(impl.events);
  return result;
}

}  // namespace tickwell
