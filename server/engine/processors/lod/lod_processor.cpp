#include "engine/processors/lod/lod_processor.h"

#include <algorithm>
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
  std::span<HashChange> hash_changes;
  FrameEvents& frame_events;

  void Run(Task& task) const {
    constexpr std::size_t kEventsAtOnce = 256;
    Prefetcher prefetcher(entities, task.ids, Prefetcher::AllCells);
    for (std::size_t i = 0; i < task.ids.size(); ++i) {
      prefetcher.Before(i);
      ChangeTier(task.ids[i], task.tiers[i], task);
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
      const Micros anchor = state.RouteAnchor();
      if (IsFrozen(old_cohort)) SkipTime(state, frame.start);
      checkpoints.Advance(state, until, task.events);
      Close(entity, state, until);
      if (state.RouteAnchor() != anchor || (state.walks() && IsFrozen(old_cohort)))
        task.rerouted.push_back(id);
    }
    if (!state.is_despawned) {
      Event& change = state.Raise(EventType::kTierChanged, frame.start, task.events);
      change.previous_tier = old_cohort.tier;
      change.tier = tier;
    }
    const Entity moved = entities.MoveToTier(id, tier);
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
    bytes += BytesOfBuffers(task.ids, task.tiers, task.events, task.rerouted);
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
    if (archetype.max_quick_span == kNever) continue;
    const ConstEntity entity = entities[change.id];
    if (frame.end - entity.cohort.updated_at <= archetype.max_quick_span ||
        !MayTakeLong(entity.view(), entity.instances(), frame.end))
      continue;
    MutableEntity copy = CopyToScratch(entity, scratch);
    if (IsFrozen(entity.cohort)) SkipTime(copy, frame.start);
    if (!checkpoints.Prepare(copy, EndOfUpdate(archetype, change.tier, frame), event_limit)) return;
  }
}

void LodProcessor::ChangeTiers(EntityStore& entities, FrameSpan frame,
                               const Checkpoints& checkpoints, const Workers& workers,
                               FrameEvents& events, std::vector<EntityId>& rerouted,
                               FrameStats& stats) {
  constexpr std::size_t kNanosToChangeTier = 250;
  const auto changes = classifier_.changes();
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
  const Changer changer{entities, frame, checkpoints, hash_changes_, events};
  RunTasks(workers, changes.empty() ? 0 : count, nanos,
           [&](std::size_t i) { changer.Run(tasks_[i]); });

  for (Task& task : tasks_) {
    if (!task.events.empty()) events.Add(task.events);
    rerouted.insert(rerouted.end(), task.rerouted.begin(), task.rerouted.end());
    Recycle(task.ids);
    Recycle(task.tiers);
    Recycle(task.events);
    Recycle(task.rerouted);
  }
  if (changes.empty()) return;
  for (const Cohort& cohort : entities.cohorts())
    entities.hash().Add(cohort, std::exchange(hash_changes_[cohort.index], {}), /*changes=*/0);
  entities.hash().AddTerms(0, changes.size());
  stats.tier_changes += changes.size();
}

void LodProcessor::Abandon(Viewers& viewers) {
  for (const auto& [name, viewer] : expired_) viewers.Set(name, viewer);
  if (!classifier_.changes().empty()) classifier_.ForgetChanges();
}

}  // namespace tickwell
