#include "engine/modify.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/base/names.h"
#include "engine/entity/conditions.h"
#include "engine/plans/modify_plan.h"
#include "engine/storage/entity_access.h"
#include "engine/storage/hashed_change.h"
#include "engine/storage/prefetcher.h"
#include "engine/storage/schedule.h"
#include "engine/world/finish_events.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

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

// So that time the entity was owed can't heal the hit that follows.
bool CatchesUp(const Cohort& cohort, const Writes& writes) {
  const auto& lod = cohort.kind->lod;
  return lod && !IsFrozen(cohort) && (lod->catch_up_on_write || writes.ChangesEffects());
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

// Returns whether the entity is still there.
bool CatchUp(WorldImpl& world, EntityId id, const Writes& writes) {
  const Entity entity = world.entities[id];
  if (!CatchesUp(entity.cohort, writes) || entity.updated_at() == world.time) return true;
  const std::size_t first_event = world.events.size();
  MutableEntity state = Open(entity);
  HashedChange hashed(world.entities.hash(), id, entity, state);
  Advance(state, world.time, world.events);
  Close(entity, state, world.time);
  hashed.Finish(entity, world.entities.hash());
  FinishEvents(world, first_event);
  return !state.is_despawned;
}

void WriteEntity(WorldImpl& world, EntityId id, const ModifyPlan& plan, std::size_t index,
                 ModifyResult& result) {
  const Entity entity = world.entities[id];
  const std::size_t first_event = world.events.size();
  MutableEntity state = Open(entity);
  HashedChange hashed(world.entities.hash(), id, entity, state);
  // A list may grow only while it is out of its column.
  InstanceList growing;
  if (!plan.writes.apply_effects.empty()) {
    growing = entity.chunk.instances.Take(entity.index);
    state.instance_list = &growing;
  }
  if (Write(state, plan.writes, index, world.time, world.events))
    Close(entity, state, state.updated_at);
  if (!growing.empty()) entity.chunk.instances.Put(entity.index, std::move(growing));
  hashed.Finish(entity, world.entities.hash());
  if (!result.values.empty()) result.ids.push_back(id);
  for (auto& [slot, values] : result.values) values.push_back(state.view().Value(slot));
  if (world.events.size() > first_event) FinishEvents(world, first_event);
}

Prefetcher::Cells CellsReadBy(const Writes& writes, const Archetype& kind) {
  // A catch-up or a change of effects reads more than the attributes that are written.
  if (kind.lod || writes.ChangesEffects()) return Prefetcher::AllCells(kind);
  std::vector<Slot> slots;
  slots.reserve(writes.written.to_clamp.size());
  for (const SlotBounds& written : writes.written.to_clamp) slots.push_back(written.slot);
  return {kind.ColumnsToRead(slots)};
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
  for (const Slot slot : plan.returned) result.values.push_back({.slot = slot});
  Prefetcher prefetcher(impl.entities, targets.ids,
                        [&](const Archetype& kind) { return CellsReadBy(plan.writes, kind); });
  EventFolder folder(impl.event_limit);
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    prefetcher.Before(i);
    const EntityId id = targets.ids[i];
    if (id == kMissing) continue;
    const std::size_t first_event = impl.events.size();
    if (impl.entities.Contains(id) && CatchUp(impl, id, plan.writes)) {
      WriteEntity(impl, id, plan, i, result);
    } else if (i < command.ids.size()) {
      result.skipped.ids.push_back(id);
    } else {
      result.skipped.keys.push_back(command.keys[i - command.ids.size()]);
    }
    if (impl.events.size() > first_event) folder.Fold(impl.events, first_event);
  }
  result.events = ThresholdEventsIn(impl.events);
  return result;
}

}  // namespace tickwell
