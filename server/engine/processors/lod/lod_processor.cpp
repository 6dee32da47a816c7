#include "engine/processors/lod/lod_processor.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/hosting.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

// The time up to which an entity is updated when it changes to this tier.
Micros EndOfUpdate(const Archetype& archetype, Tier tier, FrameSpan frame) {
  return archetype.FreezesIn(tier) ? frame.start : frame.end;
}

}  // namespace

// Makes one task's changes.
struct LodProcessor::Changer {
  EntityStore& entities;
  FrameSpan frame;
  const Checkpoints& checkpoints;
  std::vector<HashChange>& hash_changes;
  FrameEvents& frame_events;

  void Run(Task& task) const {
    constexpr std::size_t kEventsAtOnce = 256;
    Prefetcher prefetcher(entities, task.ids, Prefetcher::AllCells);
    for (std::size_t i = 0; i < task.ids.size(); ++i) {
      prefetcher.Before(i);
      // A beat may have despawned it.
      if (entities.Contains(task.ids[i])) ChangeTier(task.ids[i], task.tiers[i], task);
      if (task.events.size() < kEventsAtOnce) continue;
      frame_events.Add(task.events);
      task.events.clear();
    }
  }

  // The entity is updated before it moves, while its old cohort's clock still says what it is owed.
  void ChangeTier(EntityId id, Tier tier, Task& task) const {
    const Entity entity = entities[id];
    const Cohort& old_cohort = entity.cohort;
    MutableEntity state = Open(entity);
    HashedChange hashed(entities.hash(), id, entity, state, tier);
    const Micros until = EndOfUpdate(state.archetype, tier, frame);
    if (state.archetype.lod->variable_ticking &&
        (IsFrozen(old_cohort) || !TryToStamp(state, until))) {
      if (IsFrozen(old_cohort)) SkipTime(state, frame.start);
      checkpoints.Advance(state, until, task.events);
      Close(entity, state, until);
    }
    if (state.walks() && IsFrozen(old_cohort) != state.archetype.FreezesIn(tier))
      state.must_retrack = true;
    task.notices.NoteIfItMustBeRetracked(state);
    if (!state.is_despawned && tier != old_cohort.tier) {
      Event& change = state.Raise(EventType::kTierChanged, frame.start, task.events);
      change.previous_tier = old_cohort.tier;
      change.tier = tier;
    }
    const Entity moved = tier != old_cohort.tier ? entities.MoveToTier(id, tier) : entity;
    hashed.Finish(moved, hash_changes[old_cohort.index], hash_changes[moved.cohort.index]);
  }
};

std::uint64_t LodProcessor::HashOfPins() const {
  std::uint64_t sum = 0;
  classifier_.ForEachSetOfPins([&](const Pins& pins) { sum += pins.hash(); });
  return sum;
}

std::size_t LodProcessor::CountPins() const {
  std::size_t count = 0;
  classifier_.ForEachSetOfPins([&](const Pins& pins) { count += pins.by_id().size(); });
  return count;
}

std::size_t LodProcessor::BufferBytes() const {
  std::size_t bytes = BytesOfBuffers(movements_, hash_changes_) + classifier_.BufferBytes();
  for (const Task& task : tasks_)
    bytes += BytesOfBuffers(task.ids, task.tiers, task.events) + task.notices.bytes();
  return bytes;
}

void LodProcessor::Classify(const EntityStore& entities,
                            std::span<const std::optional<Octree>> octrees, Viewers& viewers,
                            FrameSpan frame, const Workers& workers, FrameStats& stats) {
  expired_ = viewers.Expire(frame.end);
  viewers.TakeMovements(movements_);
  stats.entities_classified +=
      classifier_.Classify({entities, frame.start, frame.end - frame.start, octrees,
                            viewers.positions(), movements_, workers});
}

bool LodProcessor::ChangesTierOf(EntityId id) const {
  return std::ranges::binary_search(classifier_.changes(), id, {}, &Classification::id);
}

// The changes go by id, which is the order in which the limit on events is spent.
void LodProcessor::PrepareChanges(const EntityStore& entities, FrameSpan frame,
                                  Checkpoints& checkpoints, std::size_t event_limit) {
  if (std::ranges::all_of(entities.cohorts(), [](const Cohort& cohort) {
        return cohort.archetype->max_quick_span == kNever;
      }))
    return;
  classifier_.SortChangesById();
  EntityRecord scratch;
  for (const Classification& change : classifier_.changes()) {
    const Archetype& archetype = classifier_.ArchetypeOf(change);
    if (archetype.max_quick_span == kNever || !entities.Contains(change.id)) continue;
    const ConstEntity entity = entities[change.id];
    if (frame.end - entity.cohort.updated_at <= archetype.max_quick_span ||
        !MayTakeLong(entity.view(), entity.instances(), frame.end))
      continue;
    MutableEntity copy = CopyToScratch(entity, scratch);
    if (IsFrozen(entity.cohort)) SkipTime(copy, frame.start);
    if (!checkpoints.Prepare(copy, EndOfUpdate(archetype, change.tier, frame), event_limit)) return;
  }
}

bool LodProcessor::FreezesOrThaws(const Classification& change) const {
  const Archetype& archetype = classifier_.ArchetypeOf(change);
  return archetype.FreezesIn(change.was) || archetype.FreezesIn(change.tier);
}

std::vector<EntityId> LodProcessor::FreezesAndThaws() const {
  std::vector<EntityId> ids;
  for (const Classification& change : classifier_.changes()) {
    if (FreezesOrThaws(change)) ids.push_back(change.id);
  }
  return ids;
}

void LodProcessor::FreezeAndThaw(EntityStore& entities, Micros start,
                                 const Checkpoints& checkpoints, const Workers& workers,
                                 FrameEvents& events, Notices& notices) {
  std::vector<Classification> changes;
  std::ranges::copy_if(classifier_.changes(), std::back_inserter(changes),
                       [&](const Classification& change) { return FreezesOrThaws(change); });
  MakeChanges(changes, {entities, {start, start}, checkpoints, hash_changes_, events}, workers,
              notices);
}

void LodProcessor::ChangeTiers(EntityStore& entities, FrameSpan frame,
                               const Checkpoints& checkpoints, const Workers& workers,
                               FrameEvents& events, Notices& notices, FrameStats& stats) {
  MakeChanges(classifier_.changes(), {entities, frame, checkpoints, hash_changes_, events}, workers,
              notices);
  stats.tier_changes += classifier_.changes().size();
}

void LodProcessor::MakeChanges(std::span<const Classification> changes, const Changer& changer,
                               const Workers& workers, Notices& notices) {
  if (changes.empty()) return;
  EntityStore& entities = changer.entities;
  constexpr std::size_t kNanosToChangeTier = 250;
  const std::size_t nanos = changes.size() * kNanosToChangeTier;
  const std::size_t count = std::min(CountRanges(workers, nanos), kSpreadGroups);
  tasks_.resize(std::max(tasks_.size(), count));
  for (const Classification& change : changes) {
    const std::size_t group =
        classifier_.ArchetypeOf(change).lod->spread ? ToNumber(change.id) % kSpreadGroups : 0;
    Task& task = tasks_[(change.archetype + group) % count];
    task.ids.push_back(change.id);
    task.tiers.push_back(change.tier);
  }
  hash_changes_.resize(entities.cohorts().size());
  RunTasks(workers, count, nanos, [&](std::size_t i) { changer.Run(tasks_[i]); });

  for (Task& task : tasks_) {
    if (!task.events.empty()) changer.frame_events.Add(task.events);
    notices.TakeFrom(task.notices);
    Recycle(task.ids);
    Recycle(task.tiers);
    Recycle(task.events);
  }
  for (const Cohort& cohort : entities.cohorts())
    entities.hash().Add(cohort, std::exchange(hash_changes_[cohort.index], {}), /*changes=*/0);
  entities.hash().AddTerms(0, changes.size());
}

void LodProcessor::Abandon(Viewers& viewers) {
  for (const auto& [name, viewer] : expired_) viewers.Set(name, viewer);
  if (!classifier_.changes().empty()) classifier_.ForgetChanges();
}

}  // namespace tickwell
