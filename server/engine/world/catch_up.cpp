#include "engine/world/catch_up.h"

#include <algorithm>
#include <utility>

#include "engine/base/event_list.h"
#include "engine/base/sort_ids.h"
#include "engine/hosting.h"
#include "engine/world/entity_write.h"
#include "engine/world/records.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"

namespace tickwell {
namespace {

bool MayTakeLongUntil(const Cohort& cohort, Micros time) {
  return cohort.size > 0 && time - cohort.updated_at > cohort.archetype->max_quick_span &&
         cohort.archetype->wake_column && !IsFrozen(cohort);
}

// The entities of the chosen cohorts that wake by `time`, or else that are prompt and have a cut by
// then, unless their update is sure to be quick.
template <typename Predicate>
std::vector<EntityId> FindWakes(const EntityStore& entities, Micros time, Goal goal,
                                const Predicate& is_chosen) {
  std::vector<EntityId> ids;
  for (const Cohort& cohort : entities.cohorts()) {
    if (!MayTakeLongUntil(cohort, time) || !is_chosen(cohort)) continue;
    for (const Chunk& chunk : cohort.chunks) {
      const DeadlineIndex& index = goal == Goal::kWholeTime ? chunk.wakes : chunk.cuts;
      index.ForEachDueRow(static_cast<double>(time), chunk.rows.size(), [&](std::size_t row) {
        const ConstEntity entity{cohort, chunk, row};
        if (MayTakeLong(entity.view(), entity.instances(), time) &&
            (goal == Goal::kWholeTime || entity.is_prompt()))
          ids.push_back(entity.row().id());
      });
    }
  }
  SortIds(ids);
  return ids;
}

// Each try scans the entities again, so a slice grows with the world to keep the scan a small part.
Cost CostOfFirstSlice(const WorldImpl& world) {
  constexpr Cost kMin = 5'000'000;
  constexpr Cost kForEachEntity = 100;
  return kMin + kForEachEntity * world.entities.size();
}

Tries AfterOneMore(Tries tries, const WorldImpl& world) {
  tries.since = std::min(tries.since, world.time);
  if (world.checkpoints->has_lost_ground()) {
    tries.growth += CostOfFirstSlice(world) + tries.growth;
    // While the gap shrinks, the call is catching up, and the time so far counts as its old debt.
    const Micros gap = world.time - tries.since;
    if (gap < std::exchange(tries.last_gap, gap)) tries.since = world.time;
  }
  const Cost repeated = WorkBudget::kOfCall - world.budget.left();
  tries.growth = std::clamp(tries.growth, repeated, WorkBudget::kOfCall);
  return tries;
}

}  // namespace

Slice::Slice(const World& world, std::size_t free_bytes, Tries* tries)
    : world_(world), tries_(tries) {
  const WorldImpl& impl = world.impl();
  const Tries so_far = tries != nullptr ? *tries : Tries();
  impl.budget = WorkBudget(WorkBudget::kOfCall);
  impl.checkpoints->BeginSlice({.now = impl.time,
                                .cost = CostOfFirstSlice(impl) + so_far.growth,
                                .max_bytes = (free_bytes + impl.checkpoints->bytes()) / 2,
                                .first_try_at = so_far.since,
                                .is_largest = so_far.growth == WorkBudget::kOfCall});
}

bool Slice::is_overlong() const { return world_.impl().checkpoints->is_full(); }

Slice::~Slice() {
  const WorldImpl& impl = world_.impl();
  if (tries_ != nullptr)
    *tries_ = IsUnfinished(impl.checkpoints->status()) ? AfterOneMore(*tries_, impl) : Tries();
  impl.budget = {};
  impl.checkpoints->EndSlice(impl.entities);
}

bool MayOweLongUpdates(const WorldImpl& world) {
  return world.checkpoints->is_in_slice() &&
         std::ranges::any_of(world.entities.cohorts(), [&](const Cohort& cohort) {
           return MayTakeLongUntil(cohort, world.time);
         });
}

Status PrepareCatchUpOfAll(const WorldImpl& world) {
  if (!MayOweLongUpdates(world)) return {};
  const auto any = [](const Cohort& /*cohort*/) { return true; };
  return PrepareCatchUps(world, FindWakes(world.entities, world.time, Goal::kWholeTime, any),
                         world.event_limit);
}

std::vector<EntityId> FindBusyEntities(const EntityStore& entities, FrameSpan frame) {
  const auto is_due = [&](const Cohort& cohort) { return IsDue(cohort, frame); };
  return FindWakes(entities, frame.end, Goal::kWholeTime, is_due);
}

std::vector<EntityId> FindBusyPromptEntities(const EntityStore& entities, FrameSpan frame) {
  const auto lags = [&](const Cohort& cohort) {
    return cohort.archetype->cut_column && !IsDue(cohort, frame);
  };
  return FindWakes(entities, frame.end, Goal::kPromptCuts, lags);
}

Status PrepareUpdates(const WorldImpl& world, std::span<const EntityId> ids, Micros time,
                      Goal goal) {
  std::size_t events_left = world.event_limit;
  for (const EntityId id : ids) {
    const ConstEntity entity = world.entities[id];
    if (!IsFrozen(entity.cohort) && !world.checkpoints->Prepare(entity, time, events_left, goal))
      break;
  }
  return world.checkpoints->status();
}

Status PrepareDueUpdates(const WorldImpl& world, FrameSpan frame) {
  if (!world.checkpoints->is_in_slice()) return {};
  return PrepareUpdates(world, FindBusyEntities(world.entities, frame), frame.end,
                        Goal::kWholeTime);
}

Status PrepareOtherUpdates(WorldImpl& world, FrameSpan frame) {
  if (!world.checkpoints->is_in_slice()) return {};
  world.lod.PrepareChanges(world.entities, frame, *world.checkpoints, world.event_limit);
  std::vector<EntityId> prompt = FindBusyPromptEntities(world.entities, frame);
  std::erase_if(prompt, [&](EntityId id) { return world.lod.ChangesTierOf(id); });
  return PrepareUpdates(world, prompt, frame.end, Goal::kPromptCuts);
}

bool CatchUp(WorldImpl& world, EntityId id) {
  const Entity entity = world.entities[id];
  if (IsFrozen(entity.cohort) || entity.updated_at() == world.time) return true;
  const std::size_t first_event = world.events.size();
  const Writes nothing;
  world.entities.hash().Add(
      entity.cohort, EntityWrite(world, nothing, world.events, world.notices).CatchUp(id, entity),
      1);
  FinishEvents(world, first_event);
  return world.entities.Contains(id);
}

void CatchUpAll(World& world) { CatchUpAll(world.impl()); }

void CatchUpAll(WorldImpl& world) {
  ForgetPast(world);
  world.ClearEvents();
  FrameEvents events(world.events, world.event_limit);
  world.regeneration.CatchUpAll(world.entities, world.time, *world.checkpoints, world.workers,
                                events, world.notices);
  events.Finish();
  FinishEvents(world, 0);
  ServeNotices(world);
}

}  // namespace tickwell
