#include "engine/modify.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/buffers.h"
#include "engine/hash/terms.h"
#include "engine/lod/schedule.h"
#include "engine/modify_plan.h"
#include "engine/names.h"
#include "engine/regeneration/draft.h"
#include "engine/regeneration/stored_subject.h"
#include "engine/settle_events.h"
#include "engine/storage/lookahead.h"

namespace tickwell {
namespace {

Status CheckHaveAttributes(const World& world, const Targets& targets) {
  if (std::ranges::all_of(world.config.templates, &EntityTemplate::has_attributes)) return {};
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

Status CheckRequirementsOf(const Subject& subject, const ModifyPlan& plan,
                           const AttributeCatalog& attributes) {
  for (std::size_t i = 0; i < plan.requirements.size(); ++i) {
    const auto& [slot, test] = plan.requirements[i];
    const double value = subject.state().Value(slot);
    if (test.HoldsFor(value)) continue;
    return Refusal(StatusCode::kFailedPrecondition,
                   "require[{}]: {} of entity {} is {}, which fails `{}: {}`; nothing was changed",
                   i, Quoted(attributes.names()[slot]), ToNumber(subject.row.id()), value,
                   NameOf(test.relation), test.limit);
  }
  return {};
}

// Rehearses the command on drafts, since an entity that is named twice must meet the requirements
// again after its first write.
Status CheckRequirements(const World& world, const ModifyPlan& plan, const Targets& targets,
                         bool skip_missing) {
  struct Rehearsal {
    Draft draft;
    std::optional<Subject> subject;
  };
  std::unordered_map<EntityId, Rehearsal> rehearsals;
  std::vector<Event> ignored;
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    if (targets.ids[i] == kMissing) continue;
    const ConstEntity entity = world.entities[targets.ids[i]];
    auto& [draft, subject] = rehearsals[targets.ids[i]];
    if (!subject) subject.emplace(draft.CopyOf(world.entities, entity));
    ignored.clear();
    if (CatchesUp(entity.cohort, plan.writes)) Advance(*subject, world.time, ignored);
    if (subject->is_despawned) {
      if (skip_missing) continue;
      return Refusal(StatusCode::kFailedPrecondition,
                     "require: entity {} is despawned by a threshold before this write; leave it "
                     "out, or set `skip_missing`",
                     ToNumber(targets.ids[i]));
    }
    TICKWELL_RETURN_IF_ERROR(CheckRequirementsOf(*subject, plan, world.config.attributes));
    Write(*subject, plan.writes, i, world.config.attributes, world.time, ignored);
  }
  return {};
}

// Returns whether the entity is still there.
bool CatchUp(World& world, EntityId id, const Writes& writes) {
  const Entity entity = world.entities[id];
  if (!CatchesUp(entity.cohort, writes) || entity.updated_at() == world.time) return true;
  const std::size_t first_event = world.events.size();
  WithdrawFromHash(entity, world.entities.effects());
  Subject subject = Open(entity, world.entities.effects());
  Advance(subject, world.time, world.events);
  Close(entity, subject, world.time);
  DepositInHash(entity, world.entities.effects());
  SettleEvents(world, first_event);
  return !subject.is_despawned;
}

void WriteEntity(World& world, EntityId id, const ModifyPlan& plan, std::size_t index,
                 ModifyResult& result) {
  const Entity entity = world.entities[id];
  const std::size_t first_event = world.events.size();
  WithdrawFromHash(entity, world.entities.effects());
  if (!plan.writes.apply_effects.empty()) world.entities.effects().FindOrAdd(id);
  Subject subject = Open(entity, world.entities.effects());
  if (Write(subject, plan.writes, index, world.config.attributes, world.time, world.events)) {
    Close(entity, subject, subject.updated_at);
  }
  DepositInHash(entity, world.entities.effects());
  if (!result.values.empty()) result.ids.push_back(id);
  for (auto& [slot, values] : result.values) values.push_back(subject.state().Value(slot));
  if (world.events.size() > first_event) SettleEvents(world, first_event);
}

}  // namespace

Result<ModifyResult> Modify(World& world, const ModifyCommand& command) {
  TICKWELL_ASSIGN_OR_RETURN(const ModifyPlan plan, PlanModify(world.config, command));
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(world, command));
  if (plan.NeedsAttributes()) TICKWELL_RETURN_IF_ERROR(CheckHaveAttributes(world, targets));
  if (!plan.requirements.empty()) {
    TICKWELL_RETURN_IF_ERROR(CheckRequirements(world, plan, targets, command.skip_missing));
  }

  Recycle(world.events);
  ModifyResult result{.skipped = std::move(targets.skipped)};
  for (const Slot slot : plan.returned) result.values.push_back({.slot = slot});
  Lookahead lookahead(world.entities, targets.ids, [&](const EntityTemplate& kind) {
    // A catch-up or a hash reads more than the write does.
    const bool reads_all = kind.lod || world.entities.CohortsOf(kind).front().hash.is_kept();
    return reads_all ? kind.AllColumns() : kind.ColumnsToRead(plan.writes.slots_to_clamp);
  });
  EventFolder folder(world.event_limit);
  for (std::size_t i = 0; i < targets.ids.size(); ++i) {
    lookahead.Before(i);
    const EntityId id = targets.ids[i];
    if (id == kMissing) continue;
    const std::size_t first_event = world.events.size();
    if (world.entities.Contains(id) && CatchUp(world, id, plan.writes)) {
      WriteEntity(world, id, plan, i, result);
    } else if (i < command.ids.size()) {
      result.skipped.ids.push_back(id);
    } else {
      result.skipped.keys.push_back(command.keys[i - command.ids.size()]);
    }
    if (world.events.size() > first_event) folder.Fold(world.events, first_event);
  }
  result.events = ThresholdEventsIn(world.events);
  return result;
}

}  // namespace tickwell
