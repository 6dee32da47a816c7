#include "engine/modify.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/base/buffers.h"
#include "engine/base/names.h"
#include "engine/plans/modify_plan.h"
#include "engine/storage/entity_access.h"
#include "engine/storage/hash_terms.h"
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

Status CheckRequirementsOf(const MutableEntity& state, const ModifyPlan& plan,
                           const AttributeCatalog& attributes) {
  for (std::size_t i = 0; i < plan.requirements.size(); ++i) {
    const auto& [slot, test] = plan.requirements[i];
    const double value = state.view().Value(slot);
    if (test.HoldsFor(value)) continue;
    return Refusal(StatusCode::kFailedPrecondition,
                   "require[{}]: {} of entity {} is {}, which fails `{}: {}`; nothing was changed",
                   i, Quoted(attributes.names()[slot]), ToNumber(state.row.id()), value,
                   NameOf(test.relation), test.limit);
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
    if (!state) state.emplace(CopyToScratch(entity, world.entities.effects(), scratch));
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
    Write(*state, plan.writes, i, world.config.attributes, world.time, ignored);
  }
  return {};
}

// Returns whether the entity is still there.
bool CatchUp(WorldImpl& world, EntityId id, const Writes& writes) {
  const Entity entity = world.entities[id];
  if (!CatchesUp(entity.cohort, writes) || entity.updated_at() == world.time) return true;
  const std::size_t first_event = world.events.size();
  WithdrawFromHash(entity, world.entities.effects());
  MutableEntity state = Open(entity, world.entities.effects());
  Advance(state, world.time, world.events);
  Close(entity, state, world.time);
  DepositInHash(entity, world.entities.effects());
  FinishEvents(world, first_event);
  return !state.is_despawned;
}

void WriteEntity(WorldImpl& world, EntityId id, const ModifyPlan& plan, std::size_t index,
                 ModifyResult& result) {
  const Entity entity = world.entities[id];
  const std::size_t first_event = world.events.size();
  WithdrawFromHash(entity, world.entities.effects());
  if (!plan.writes.apply_effects.empty()) world.entities.effects().FindOrAdd(id);
  MutableEntity state = Open(entity, world.entities.effects());
  if (Write(state, plan.writes, index, world.config.attributes, world.time, world.events)) {
    Close(entity, state, state.updated_at);
  }
  DepositInHash(entity, world.entities.effects());
  if (!result.values.empty()) result.ids.push_back(id);
  for (auto& [slot, values] : result.values) values.push_back(state.view().Value(slot));
  if (world.events.size() > first_event) FinishEvents(world, first_event);
}

}  // namespace

Result<ModifyResult> Modify(World& world, const ModifyCommand& command) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(const ModifyPlan plan, PlanModify(impl.config, command));
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  if (plan.NeedsAttributes()) TICKWELL_RETURN_IF_ERROR(CheckHaveAttributes(impl, targets));
  if (!plan.requirements.empty()) {
    TICKWELL_RETURN_IF_ERROR(CheckRequirements(impl, plan, targets, command.skip_missing));
  }

  Recycle(impl.events);
  ModifyResult result{.skipped = std::move(targets.skipped)};
  for (const Slot slot : plan.returned) result.values.push_back({.slot = slot});
  Prefetcher prefetcher(impl.entities, targets.ids, [&](const Archetype& kind) {
    // A catch-up or a hash reads more than the write does.
    const bool reads_all = kind.lod || impl.entities.CohortsOf(kind).front().hash.is_kept();
    return reads_all ? kind.AllColumns() : kind.ColumnsToRead(plan.writes.slots_to_clamp);
  });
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
