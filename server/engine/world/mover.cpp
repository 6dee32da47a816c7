// Moves entities in bulk. Nearly every move only stores a position and shortens a leash.
#include "engine/world/mover.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "engine/base/parallel.h"
#include "engine/base/prefetch.h"
#include "engine/base/sort_ids.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/tracking.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToCheckAnId = 2;
constexpr std::size_t kNanosToMove = 8;

// A command's columns, each of which has no value, one for all, or one for each.
class Destinations {
 public:
  explicit Destinations(const PositionColumns& positions) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (!positions[axis].empty()) values_[axis] = positions[axis].data();
      row_masks_[axis] = positions[axis].size() == 1 ? 0 : ~std::size_t{0};
    }
  }

  // Returns no less than the distance, which would take a square root.
  double Move(std::size_t row, Position& position) const {
    double distance = 0;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (values_[axis] == nullptr) continue;
      const double to = WithoutNegativeZero(values_[axis][row & row_masks_[axis]]);
      distance += std::abs(to - position[axis]);
      position[axis] = to;
    }
    return distance;
  }

 private:
  std::array<const double*, kAxes> values_{};
  std::array<std::size_t, kAxes> row_masks_{};
};

bool HasRepeats(std::span<const EntityId> ids, EntityId next_id) {
  // Clearing this many bits takes about as long as sorting one id.
  constexpr std::uint64_t kMaxBitsPerId = 512;
  if (ToNumber(next_id) / kMaxBitsPerId >= ids.size()) {
    std::vector<EntityId> distinct(ids.begin(), ids.end());
    SortIds(distinct);
    return distinct.size() < ids.size();
  }
  std::vector<bool> is_seen(ToNumber(next_id));
  for (const EntityId id : ids) {
    if (id >= next_id || is_seen[ToNumber(id)]) return true;
    is_seen[ToNumber(id)] = true;
  }
  return false;
}

// Whether so many go so far that keeping up the octrees costs more than classifying everyone. It
// judges by a sample, and the choice changes only the cost.
bool IsMassTeleport(const WorldImpl& world, std::span<const EntityId> ids,
                    const Destinations& destinations) {
  constexpr std::size_t kMaxSamples = 128;
  // Odd, so that it does not fall in step with ids that take turns.
  const std::size_t interval = std::max<std::size_t>(ids.size() / kMaxSamples, 16) | 1;
  std::size_t teleports = 0;
  for (std::size_t i = interval - 1; i < ids.size(); i += interval) {
    const Place place = world.entities.Find(ids[i]);
    if (!place.exists() || !world.entities.CohortAt(place).archetype->lod) continue;
    Position position = place.position();
    if (destinations.Move(i, position) > world.lod.classifier().LongestStride())
      teleports += interval;
  }
  return 4 * teleports > world.entities.size();
}

void DropOctreesOfLod(WorldImpl& world) {
  world.lod.classifier().NoteMassTeleport();
  for (const Archetype& archetype : world.config.archetypes) {
    if (archetype.lod) world.octrees[archetype.index].reset();
  }
}

// Returns whether any of the leash is left. It never rounds up.
bool UseLeash(Tether& tether, double distance) {
  constexpr float kShortest = 0x1p-120F;
  const auto left = static_cast<float>((tether.leash - distance) * (1 - 0x1p-22));
  tether.leash = left > kShortest ? left : 0;
  return left > kShortest;
}

// One thread's share of a command's moves.
struct MoveTask {
  const EntityStore& entities;
  std::span<const EntityId> ids;
  Destinations destinations;
  bool uses_leashes = false;
  bool updates_hash = false;
  Position* origins = nullptr;

  std::uint64_t HashAt(Place place) const {
    const Cohort& cohort = entities.CohortAt(place);
    return HashOfPosition(place.id(), *cohort.archetype, cohort.tier, place.position());
  }

  // Returns what to add to the hash.
  [[gnu::flatten]] std::uint64_t Run(std::size_t first, std::size_t end,
                                     std::vector<Place>& strays) const {
    const auto find = [&](std::size_t i) {
      const Place place = entities.Find(ids[i]);
      if (!place.exists()) return place;
      Prefetch(place.position()[1]);
      if (uses_leashes && !place.table->tethers.empty()) Prefetch(place.tether());
      if (updates_hash) Prefetch(place.location());
      return place;
    };
    std::uint64_t hash_change = 0;
    PipelineFinds(first, end, find, [&](std::size_t i, Place place) {
      if (!place.exists()) return;
      if (origins != nullptr) origins[i] = place.position();
      if (updates_hash) hash_change -= HashAt(place);
      const double distance = destinations.Move(i, place.position());
      if (updates_hash) hash_change += HashAt(place);
      if (uses_leashes && !place.table->tethers.empty() && !UseLeash(place.tether(), distance))
        strays.push_back(place);
    });
    return hash_change;
  }
};

}  // namespace

Movers CheckMovers(const WorldImpl& world, std::span<const EntityId> ids) {
  std::atomic<bool> has_missing = false;
  std::atomic<bool> ascend = true;
  RunRanges(
      world.workers, ids.size(), ids.size() * kNanosToCheckAnId,
      [&](std::size_t /*range*/, std::size_t first, std::size_t end) {
        const auto own = ids.subspan(first, end - first);
        if (!std::ranges::all_of(own, [&](EntityId id) { return world.entities.Contains(id); }))
          has_missing = true;
        const auto with_next = ids.subspan(first, std::min(end + 1, ids.size()) - first);
        if (std::ranges::adjacent_find(with_next, std::greater_equal()) != with_next.end())
          ascend = false;
      });
  return {ids, has_missing, ascend};
}

void MoveEntities(WorldImpl& world, const Movers& movers, const PositionColumns& positions,
                  std::vector<Position>* origins) {
  const std::span<const EntityId> ids = movers.ids;
  const Destinations destinations(positions);
  if (IsMassTeleport(world, ids, destinations)) DropOctreesOfLod(world);
  KeptHash& hash = world.entities.hash();
  // Replacing one term takes as long as summing several afresh.
  if (ids.size() > world.entities.size() / 16) hash.ForgetPositionTerms();
  if (origins != nullptr) origins->resize(ids.size());
  const MoveTask task{world.entities,
                      ids,
                      destinations,
                      std::ranges::any_of(world.octrees, &std::optional<Octree>::has_value),
                      hash.KnowsPositionTerms(),
                      origins != nullptr ? origins->data() : nullptr};

  std::size_t nanos = ids.size() * kNanosToMove;
  // The moves of an entity that comes twice must be made in order.
  if (CountRanges(world.workers, nanos) > 1 && !movers.ascend &&
      HasRepeats(ids, world.entities.next_id()))
    nanos = 0;
  world.strays.resize(std::max(world.strays.size(), CountRanges(world.workers, nanos)));
  std::atomic<std::uint64_t> hash_change = 0;
  RunRanges(world.workers, ids.size(), nanos,
            [&](std::size_t range, std::size_t first, std::size_t end) {
              hash_change += task.Run(first, end, world.strays[range].places);
            });
  hash.AddPositionTerms(hash_change);
  RetrackStrays(world);
  MoveFollowers(world, ids);
}

}  // namespace tickwell
