#include "engine/processors/lod/lod_processor.h"

#include <algorithm>
#include <utility>

#include "common/buffers.h"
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

// The entity is updated before it moves, while its old cohort's clock still says what it is owed.
void ChangeTier(EntityStore& entities, EntityId id, Tier tier, FrameSpan frame,
                const Checkpoints& checkpoints, std::vector<Event>& events,
                std::vector<EntityId>& rerouted) {
  const Entity entity = entities[id];
  const LodSettings& lod = *entity.archetype().lod;
  MutableEntity state = Open(entity);
  HashedChange hashed(entities.hash(), id, entity, state, tier);
  if (lod.variable_ticking) {
    const Micros anchor = state.RouteAnchor();
    if (IsFrozen(entity.cohort)) SkipTime(state, frame.start);
    const Micros until = EndOfUpdate(entity.archetype(), tier, frame);
    checkpoints.Advance(state, until, events);
    Close(entity, state, until);
    if (state.RouteAnchor() != anchor || (state.walks() && IsFrozen(entity.cohort)))
      rerouted.push_back(id);
  }
  if (!state.is_despawned) {
    Event& change = state.Raise(EventType::kTierChanged, frame.start, events);
    change.previous_tier = entity.cohort.tier;
    change.tier = tier;
  }
  hashed.Finish(entities.MoveToTier(id, tier), entities.hash());
}

}  // namespace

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
  return BytesOfBuffers(movements_, changed_ids_) + classifier_.BufferBytes();
}

void LodProcessor::Classify(const EntityStore& entities,
                            std::span<const std::optional<Octree>> octrees, Viewers& viewers,
                            FrameSpan frame, const Workers& workers, FrameStats& stats) {
  expired_ = viewers.Expire(frame.end);
  viewers.TakeMovements(movements_);
  stats.entities_classified += classifier_.Classify(
      {entities, frame.start, octrees, viewers.positions(), movements_, workers});
}

bool LodProcessor::ChangesTierOf(EntityId id) const {
  return std::ranges::binary_search(classifier_.changes(), id, {}, &Classification::id);
}

// The changes go by id, which is the order in which the limit on events is spent.
void LodProcessor::PrepareChanges(const EntityStore& entities, FrameSpan frame,
                                  Checkpoints& checkpoints, std::size_t event_limit) const {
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
                               const Checkpoints& checkpoints, FrameEvents& events,
                               std::vector<EntityId>& rerouted, FrameStats& stats) {
  const auto changes = classifier_.changes();
  Recycle(changed_ids_);
  for (const Classification& change : changes) changed_ids_.push_back(change.id);
  Prefetcher prefetcher(entities, changed_ids_, Prefetcher::AllCells);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    prefetcher.Before(i);
    ChangeTier(entities, changes[i].id, changes[i].tier, frame, checkpoints, events.list(),
               rerouted);
    events.FoldIfLarge();
  }
  stats.tier_changes += changes.size();
}

void LodProcessor::Abandon(Viewers& viewers) {
  for (const auto& [name, viewer] : expired_) viewers.Set(name, viewer);
  if (!classifier_.changes().empty()) classifier_.ForgetChanges();
}

}  // namespace tickwell
