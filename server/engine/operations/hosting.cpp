// The small functions of hosting.h. The others are defined beside the mechanisms that they use.
#include "engine/hosting.h"

#include <utility>

#include "common/buffers.h"
#include "common/refusals.h"
#include "engine/base/hash_words.h"
#include "engine/operations/lookahead.h"
#include "engine/plans/request_checks.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/records.h"
#include "engine/world/world_impl.h"

namespace tickwell {

Status SliceStatus(const World& world) { return world.impl().checkpoints->status(); }
bool HasCheckpoints(const World& world) {
  return world.impl().checkpoints->bytes() > 0 || world.impl().beat_checkpoint;
}
void DropCheckpoints(World& world) { world.impl().DropCheckpoints(); }

void SetEventLimit(World& world, std::size_t limit) { world.impl().event_limit = limit; }
void ClearEvents(World& world) { world.impl().ClearEvents(); }

void SetEvents(World& world, std::vector<Event> events) { world.impl().events = std::move(events); }

Status ValidateRequirements(const World& world, const std::vector<AttributeTest>& require) {
  Problems problems;
  ResolveTests(world.impl().config, require, FieldPath("require"), problems);
  return problems.ToStatus();
}

bool AnyCanWalk(const World& world, std::span<const EntityId> ids,
                std::span<const std::string> keys) {
  const auto can_walk = [&](EntityId id) {
    return world.Contains(id) && world.impl().entities[id].archetype().movement;
  };
  const auto id_of = [&](const std::string& key) {
    return world.FindKey(key).value_or(EntityId{});
  };
  return std::ranges::any_of(ids, can_walk) || std::ranges::any_of(keys, can_walk, id_of);
}

std::uint32_t FormatVersionOf(const World& world) { return world.impl().config.semantics.version; }

WorldOptions OptionsOf(const World& world) {
  return {world.impl().workers, world.impl().chunk_capacity};
}

bool HaveSameConfig(const World& a, const World& b) {
  return a.impl().config.hash == b.impl().config.hash;
}

std::size_t CountChainedEntities(const World& world) {
  std::size_t count = 0;
  for (const Cohort& cohort : world.impl().entities.cohorts()) {
    if (cohort.archetype->has_chained_rules) count += cohort.size;
  }
  return count;
}

bool HasUnhashedMoves(const World& world) {
  return world.impl().entities.hash().has_unhashed_moves();
}

std::optional<Touched>& TouchedIn(World& world) { return world.impl().touched; }

std::size_t CountWalkers(const World& world) {
  return world.impl().entities.directory().Count().routes;
}

DistanceWalked DistanceWalkedIn(const World& world) { return world.impl().walked; }

void VisitPositions(const World& world, std::span<const EntityId> ids,
                    const std::function<void(std::size_t, const Position&)>& visit) {
  ForEachPlace(world.impl().entities, ids,
               [&](std::size_t i, Place place) { visit(i, world.impl().PositionOf(place)); });
}

ChangeOfValues NextChangeOfValues(const World& world, EntityId id) {
  const ConstEntity entity = world.impl().entities[id];
  return {static_cast<std::size_t>(&entity.cohort - world.impl().entities.cohorts().data()),
          NextChangeOfValues(entity)};
}

Micros LastUpdateOfCohort(const World& world, std::size_t cohort) {
  return world.impl().entities.cohorts()[cohort].updated_at;
}

// Leaves out the key, which never changes, and the raw cells and time, which show in the values.
std::uint64_t HashOfVisibleState(const World& world, EntityId id) {
  const ConstEntity entity = world.impl().entities[id];
  const Archetype& archetype = entity.archetype();
  const EntityView state = entity.view();
  const std::optional<Tier> pin = world.impl().lod.PinOf(archetype, id);
  const Place place = entity.place();
  const auto [x, y, z] = place.position();
  std::uint64_t hash =
      HashOfValues(ToNumber(id), x, y, z, IndexOf(entity.cohort.tier),
                   pin ? IndexOf(*pin) : kTiers.size(), std::uint64_t{state.Truths().to_ullong()});
  for (Slot slot = 0; slot < archetype.initial.size(); ++slot)
    hash = HashOfValues(hash, state.Value(slot));
  if (const Route* route = place.route())
    hash = HashOfValues(hash, EntityTerms(id, entity).OfRoute(place.position(), *route));
  for (const Rule& rule : archetype.rules) hash = HashOfValues(hash, state.RatePerSecond(rule));
  for (const Stat& stat : archetype.stats) hash = HashOfValues(hash, state.row[stat.base_column]);
  for (const Instance& instance : entity.instances()) {
    hash = HashOfValues(hash, instance.effect, instance.strength, instance.ends_at(),
                        instance.source.hash(), bool{instance.is_awake}, instance.clock());
  }
  return hash;
}

void Touched::AddEntities(std::span<const EntityId> ids, std::size_t entities_in_world) {
  constexpr std::size_t kAlwaysListed = 4'096;
  if (ids_.size() + ids.size() > entities_in_world + kAlwaysListed) GiveUp();
  if (!is_everything_) ids_.insert(ids_.end(), ids.begin(), ids.end());
}

void Touched::AddOrigins(std::span<const EntityId> ids, std::span<const Position> origins) {
  for (std::size_t i = 0; !is_everything_ && i < ids.size(); ++i)
    departures_.push_back({ids[i], origins[i]});
}

void Touched::AddViewer(const std::string& name) {
  if (viewers_.size() == kMaxViewers) GiveUp();
  if (!is_everything_) viewers_.push_back(name);
}

void Touched::Clear() {
  is_everything_ = false;
  Recycle(ids_);
  Recycle(departures_);
  Recycle(viewers_);
}

void Touched::GiveUp() {
  Clear();
  is_everything_ = true;
}

}  // namespace tickwell
