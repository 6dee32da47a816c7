// A tier that is over its `max_count` keeps its nearest entities, so it has a cutoff: a distance
// that its members are within and its other candidates beyond. From one frame to the next that
// moves only a little. So a frame first ranks only the entities near each cutoff, and everyone in
// reach only if a cutoff turns out to have moved further.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/rules/lod_settings.h"
#include "engine/simd/kernels.h"
#include "engine/units.h"

namespace tickwell {

struct Classification {
  EntityId id{};
  double distance2 = 0;  // To the nearest viewer, capped at the widest reach.
  Tier was = Tier::kOff;
  Tier tier = Tier::kOff;
  bool pinned = false;
};

using CountByTier = std::array<std::size_t, kTiers.size()>;

class PopulationLimits {
 public:
  explicit PopulationLimits(const LodSettings& settings);

  // Whether a limit counts or may drop the entities of this tier.
  bool Concerns(Tier tier) const { return coarsest_ && tier <= *coarsest_; }

  // Around each viewer: all who may hold a limited tier.
  simd::Band Reach() const { return {0, reach2_}; }
  // Drops the farthest of `everyone` within that, each of whom is listed once.
  void ApplyToAll(std::span<Classification> everyone);

  // Around each viewer: where the cutoffs should lie, if no viewer has moved further than this.
  std::vector<simd::Band> BandsAtCutoffs(double furthest_move);
  // As ApplyToAll, given only those in these bands and those who have moved or crossed a reach.
  // `others` counts the rest of each tier's members, but for pinned ones. It returns false, and
  // leaves their tiers wrong, if that is not enough to go by.
  bool ApplyAtCutoffs(std::span<Classification> some, const CountByTier& others);

 private:
  // Returns the squared distance of the nearest that it dropped.
  static std::optional<double> KeepNearest(std::span<Classification> entities, Tier tier,
                                           std::size_t most);

  std::array<std::optional<std::uint32_t>, kBoundedTiers> limits_;
  std::optional<Tier> coarsest_;
  double reach2_ = 0;
  bool knows_cutoffs_ = false;
  std::array<std::optional<double>, kBoundedTiers>
      cutoffs2_;  // Of the tiers that are over their limit.
  std::array<simd::Band, kBoundedTiers> bands_;
};

}  // namespace tickwell
