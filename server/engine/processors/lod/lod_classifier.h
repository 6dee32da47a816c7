#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/processors/lod/population_limits.h"
#include "engine/processors/lod/slack.h"
#include "engine/processors/lod/viewers.h"
#include "engine/rules/archetype.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/octree.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

// The distances at which an entity changes its tier. Through hysteresis they depend on the tier
// that it is in.
class TierBoundaries {
 public:
  explicit TierBoundaries(const LodSettings& settings) {
    for (const Tier tier : kTiers) {
      for (std::size_t i = 0; i < kBoundedTiers; ++i) {
        const double reach2 = (tier <= kTiers[i] ? settings.stay_reach2 : settings.enter_reach2)[i];
        reaches2_[IndexOf(tier)][i] = reach2;
        reaches_[IndexOf(tier)][i] = std::sqrt(reach2);
      }
    }
  }

  // The reaches never fall from one tier to the next, so this is a count, and needs no branch.
  Tier TierAt(double distance2, Tier was) const {
    std::size_t beyond = 0;
    for (const double reach2 : reaches2_[IndexOf(was)]) beyond += distance2 >= reach2 ? 1 : 0;
    return kTiers[beyond];
  }

  // Those at which an entity that is in the tier keeps it.
  Range SquaredDistancesOf(Tier tier) const {
    const auto& reaches2 = reaches2_[IndexOf(tier)];
    return {tier != Tier::kHigh ? reaches2[IndexOf(tier) - 1] : 0,
            tier != Tier::kOff ? std::nextafter(reaches2[IndexOf(tier)], -1.0) : kInfinity};
  }

  // How far the distance can change before TierAt may.
  double SlackAt(double distance, Tier tier) const {
    double slack = kInfinity;
    for (const double reach : reaches_[IndexOf(tier)])
      slack = std::min(slack, std::abs(distance - reach));
    return slack;
  }

 private:
  using ByTier = std::array<std::array<double, kBoundedTiers>, kTiers.size()>;

  ByTier reaches2_{};
  ByTier reaches_{};
};

// What a frame classifies by.
struct Scene {
  const EntityStore& entities;
  Micros now;
  Micros frame_length;
  std::span<const std::optional<Octree>> octrees;  // By layer. All that it needs must be there.
  std::span<const Position> viewers;
  std::span<const Movement> movements;  // Of the viewers, since the last frame.
  const Workers& workers;
};

// Decides the tiers of all entities with LOD. It looks only at those that are due for a recheck,
// and at none unless something has moved, come or gone.
class LodClassifier {
 public:
  explicit LodClassifier(std::span<const Archetype> archetypes);

  // These are for entities with LOD. One that `has_moved` gets a longer leash.
  void MakeDue(Place place, bool has_moved = false);
  void Remove(EntityId id, const Archetype& archetype);
  void Pin(Place place, const Archetype& archetype, std::optional<Tier> tier);

  // For new distances or limits.
  void Retune(std::span<const Archetype> archetypes);
  // Makes the next frame classify every entity, after a move too large to be worth tracking.
  void NoteMassTeleport() { tracking_ = Tracking::kAfterMassTeleport; }
  bool NeedsOctrees() const { return tracking_ != Tracking::kAfterMassTeleport; }
  // A longer move than this may well change an entity's tier.
  double LongestStride() const { return odometer_.LongestStride(); }

  std::optional<Tier> PinOf(const Archetype& archetype, EntityId id) const {
    return archetype.lod ? tiers_[archetype.index]->pins.Of(id) : std::nullopt;
  }
  template <typename Visit>
  void ForEachSetOfPins(const Visit& visit) const {
    for (const std::optional<Tiers>& tiers : tiers_) {
      if (tiers) visit(tiers->pins);
    }
  }
  // The memory that it keeps from frame to frame.
  std::size_t BufferBytes() const;

  // Finds the entities whose tier has changed, and returns how many it looked at. Before the next
  // call, the caller must apply those changes or abandon them.
  std::size_t Classify(const Scene& scene);
  std::span<const Classification> changes() const { return changes_; }
  void SortChangesById() { std::ranges::sort(changes_, {}, &Classification::id); }
  const Archetype& ArchetypeOf(const Classification& entity) const {
    return archetypes_[entity.archetype];
  }
  void ForgetChanges() { tracking_ = Tracking::kOff; }

 private:
  // Unless tracking is kOn, the deadlines mean nothing and the next frame classifies every entity.
  enum class Tracking : std::uint8_t { kOn, kOff, kAfterMassTeleport };

  // Of one archetype.
  struct Tiers {
    TierBoundaries boundaries;
    PopulationLimits limits;
    std::size_t layer = 0;
    Pins pins;
    std::vector<Classification> ranked;  // In this frame, for its population limits.
  };

  struct Layer {
    Culling culling;
    PointGrid viewers;
  };

  // What ListEveryone needs of a cohort, at one look.
  struct CohortFilter {
    const PointGrid* viewers = nullptr;  // Null without LOD.
    Range steady2{0, -1};                // The squared distances at which its entities stay in it.
  };

  // The work on some tables. Each has cache lines of its own, since threads work on neighbours.
  struct alignas(64) Task {
    std::array<DueBuffers, 2> due;
    std::vector<Place> places;
    std::vector<Classification> results;
    std::size_t classified = 0;
  };

  void Restart(const Scene& scene);
  void FollowViewers(const Scene& scene);
  void FollowViewers(const Scene& scene, std::size_t layer);
  template <typename Visit>
  void ForEachCandidate(const Scene& scene, std::size_t layer, std::span<const Position> centers,
                        Ring ring, const Visit& visit);

  std::size_t ClassifyTables(const Scene& scene, bool everyone);
  void ListEveryone(const PlaceTable& table, std::vector<std::uint16_t>& rows) const;
  void ClassifyEveryone(const Scene& scene, std::span<PlaceTable* const> tables, Task& task) const;
  void ClassifyThoseDue(const Scene& scene, std::span<PlaceTable* const> tables, Task& task) const;
  void ClassifyOne(const Scene& scene, Place place, Task& task) const;
  Classification ClassifyByDistance(const Scene& scene, Place place) const;
  double OwnShareOf(Place place) const;
  void Schedule(const Scene& scene, Place place, const Classification& entity) const;
  bool Competes(const Classification& entity) const {
    return tiers_[entity.archetype]->limits.Concerns(entity.tier) && !entity.pinned;
  }

  std::size_t ApplyLimits(const Scene& scene, bool has_classified_everyone);
  std::size_t RankAllInReach(const Scene& scene, std::size_t layer,
                             const std::vector<bool>& chosen);
  CountByTier CountOtherMembers(const Scene& scene, const Archetype& archetype) const;

  std::span<const Archetype> archetypes_;
  std::vector<std::optional<Tiers>> tiers_;   // By archetype.
  std::vector<std::optional<Layer>> layers_;  // By their widest archetype.
  Odometer odometer_;
  double max_reading_ = 0;
  double stride_ = 0;        // Of the viewers, in this frame.
  double viewer_speed_ = 0;  // Of the odometer, lately.
  Tracking tracking_ = Tracking::kOff;
  bool has_changes_ = false;
  std::size_t last_classified_ = 0;

  // Buffers that are kept from frame to frame.
  std::vector<PlaceTable*> due_tables_;
  std::vector<CohortFilter> by_cohort_;
  std::vector<Task> tasks_;
  std::vector<Classification> changes_;
  std::vector<EntityId> found_;
};

}  // namespace tickwell
