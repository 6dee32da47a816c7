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
#include "engine/storage/prefetcher.h"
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
  world.auras.NoteChangeOfAll();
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

// The moves of one command. Each loop works on a copy of this, which no store can alias.
class Moves {
 public:
  Moves(const WorldImpl& world, std::span<const EntityId> ids, const Destinations& destinations)
      : entities_(world.entities),
        ids_(ids),
        destinations_(destinations),
        uses_leashes_(std::ranges::any_of(world.octrees, &std::optional<Octree>::has_value)) {}

  // For ids that ascend and leave few out, which the hardware's own prefetching serves.
  [[gnu::flatten]] void MakeDense(std::size_t first, std::size_t end,
                                  std::vector<Place>& strays) const {
    const Moves moves = *this;
    PlaceFinder finder(entities_.directory());
    for (std::size_t row = first; row < end; ++row)
      moves.Make(row, finder.Find(moves.ids_[row]), strays);
  }

  // Returns what to add to the hash.
  template <bool IsHashed>
  [[gnu::flatten]] std::uint64_t MakeScattered(std::size_t first, std::size_t end,
                                               std::vector<Place>& strays) const {
    const Moves moves = *this;
    const Directory& directory = entities_.directory();
    const auto find = [&](std::size_t row) {
      const Place place = directory.Find(moves.ids_[row]);
      if (!place.exists()) return place;
      Prefetch(place.position().front());
      Prefetch(place.position().back());
      if (moves.HasLeash(place)) Prefetch(place.tether());
      if (IsHashed) Prefetch(place.location());
      return place;
    };
    std::uint64_t hash_change = 0;
    PipelineFinds(first, end, find, [&](std::size_t row, Place place) {
      if (!place.exists()) return;
      if (IsHashed) hash_change -= moves.HashAt(row, place);
      moves.Make(row, place, strays);
      if (IsHashed) hash_change += moves.HashAt(row, place);
    });
    return hash_change;
  }

 private:
  bool HasLeash(Place place) const { return uses_leashes_ && !place.table->tethers.empty(); }

  void Make(std::size_t row, Place place, std::vector<Place>& strays) const {
    const double distance = destinations_.Move(row, place.position());
    if (HasLeash(place) && !UseLeash(place.tether(), distance)) [[unlikely]]
      strays.push_back(place);
  }

  std::uint64_t HashAt(std::size_t row, Place place) const {
    const Cohort& cohort = entities_.CohortAt(place);
    return HashOfPosition(ids_[row], *cohort.archetype, cohort.tier, place.position());
  }

  const EntityStore& entities_;
  std::span<const EntityId> ids_;
  Destinations destinations_;
  bool uses_leashes_;
};

}  // namespace

Movers CheckMovers(const WorldImpl& world, std::span<const EntityId> ids) {
  std::atomic<bool> has_missing = false;
  std::atomic<bool> ascend = true;
  RunRanges(world.workers, ids.size(), ids.size() * kNanosToCheckAnId,
            [&](std::size_t /*range*/, std::size_t first, std::size_t end) {
              const Directory& directory = world.entities.directory();
              PlaceFinder finder(directory);
              std::size_t i = first;
              for (EntityId last = first > 0 ? ids[first - 1] : EntityId{};
                   i < end && ids[i] > last && finder.Find(ids[i]).exists(); ++i)
                last = ids[i];
              if (i < end) ascend = false;
              while (i < end && directory.Find(ids[i]).exists()) ++i;
              if (i < end) has_missing = true;
            });
  return {ids, has_missing, ascend};
}

void MoveEntities(WorldImpl& world, const Movers& movers, const PositionColumns& positions,
                  std::vector<Position>* origins) {
  const std::span<const EntityId> ids = movers.ids;
  const Destinations destinations(positions);
  if (IsMassTeleport(world, ids, destinations)) DropOctreesOfLod(world);
  if (origins != nullptr) {
    origins->resize(ids.size());
    ForEachPlace(world.entities, ids,
                 [&](std::size_t i, Place place) { (*origins)[i] = place.position(); });
  }

  KeptHash& hash = world.entities.hash();
  // Replacing one term takes as long as summing several afresh.
  if (ids.size() > world.entities.size() / 16) hash.ForgetPositionTerms();

  std::size_t nanos = ids.size() * kNanosToMove;
  // The moves of an entity that comes twice must be made in order.
  if (CountRanges(world.workers, nanos) > 1 && !movers.ascend &&
      HasRepeats(ids, world.entities.next_id()))
    nanos = 0;
  world.strays.resize(std::max(world.strays.size(), CountRanges(world.workers, nanos)));
  const Moves moves(world, ids, destinations);
  std::atomic<std::uint64_t> hash_change = 0;
  RunRanges(world.workers, ids.size(), nanos,
            [&](std::size_t range, std::size_t first, std::size_t end) {
              std::vector<Place>& strays = world.strays[range].places;
              if (hash.KnowsPositionTerms()) {
                hash_change += moves.MakeScattered<true>(first, end, strays);
              } else if (movers.ascend && ids.size() > world.entities.size() / 8) {
                moves.MakeDense(first, end, strays);
              } else {
                moves.MakeScattered<false>(first, end, strays);
              }
            });
  hash.AddPositionTerms(hash_change);
  RetrackStrays(world);
  world.NoteForAuras(ids);
  MoveFollowers(world, ids);
}

}  // namespace tickwell
