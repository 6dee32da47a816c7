// A tier that is over its `max_count` keeps its nearest entities, so it has a cutoff: a distance
// that its members are within and its other candidates beyond. From one frame to the next that
// moves only a little. So a frame first ranks only the entities in a band around each cutoff, and
// everyone in reach only if a cutoff turns out to have left its band, which is then laid anew.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/rules/archetype.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/octree.h"
#include "engine/types.h"

namespace tickwell {

struct Classification {
  EntityId id{};
  double distance2 = 0;  // To the nearest viewer. Beyond the culling distance it may be too great.
  Tier was = Tier::kOff;
  Tier tier = Tier::kOff;
  bool pinned = false;
  std::uint16_t archetype = 0;
};

using CountByTier = std::array<std::size_t, kTiers.size()>;

class PopulationLimits {
 public:
  explicit PopulationLimits(const LodSettings& settings);

  // Whether a limit counts or may drop the entities of this tier.
  bool Concerns(Tier tier) const { return coarsest_ && tier <= *coarsest_; }

  // The distance from a viewer that holds every candidate for a limited tier.
  double reach() const { return reach_; }
  // Demotes the farthest of each full tier. `everyone` must list each entity within `reach` once.
  // It lays the bands with room for the cutoffs to move by `drift` more than chance would have it.
  void ApplyToAll(std::span<Classification> everyone, double drift);

  // Like ApplyToAll, given only the entities that may be in a band, or may have crossed a band or a
  // reach. `others` counts each tier's remaining unpinned members. Returns false, and leaves the
  // tiers in `some` wrong, if that is not enough to decide.
  bool ApplyAtCutoffs(std::span<Classification> some, const CountByTier& others);

  // How far a distance is from the nearest band. It is negative inside one.
  double SlackAt(double distance) const;

 private:
  // Returns the squared distance of the nearest that it dropped.
  static std::optional<double> KeepNearest(std::span<Classification> entities, Tier tier,
                                           std::size_t most);

  std::array<std::optional<std::uint32_t>, kBoundedTiers> limits_;
  std::optional<Tier> coarsest_;
  double reach_ = 0;
  bool knows_cutoffs_ = false;
  // Squared, of the tiers that are over their limit.
  std::array<std::optional<double>, kBoundedTiers> cutoffs2_;
  std::array<Ring, kBoundedTiers> bands_;
};

// The tiers that some entities are held in.
class Pins {
 public:
  const std::unordered_map<EntityId, Tier>& by_id() const { return pins_; }
  const CountByTier& counts() const { return counts_; }
  std::uint64_t hash() const { return hash_; }

  std::optional<Tier> Of(EntityId id) const {
    if (pins_.empty()) return std::nullopt;
    const auto pin = pins_.find(id);
    return pin != pins_.end() ? std::optional(pin->second) : std::nullopt;
  }

  void Set(EntityId id, std::optional<Tier> tier) {
    if (const std::optional<Tier> old = Of(id)) {
      pins_.erase(id);
      --counts_[IndexOf(*old)];
      hash_ -= HashOfPin(id, *old);
    }
    if (!tier) return;
    pins_.emplace(id, *tier);
    ++counts_[IndexOf(*tier)];
    hash_ += HashOfPin(id, *tier);
  }

 private:
  std::unordered_map<EntityId, Tier> pins_;
  CountByTier counts_{};
  std::uint64_t hash_ = 0;
};

}  // namespace tickwell
