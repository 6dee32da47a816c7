#include "engine/processors/lod/population_limits.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tickwell {

PopulationLimits::PopulationLimits(const LodSettings& settings) : limits_(settings.max_count) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!limits_[i]) continue;
    coarsest_ = kTiers[i];
    reach2_ = settings.stay_reach2[i];
  }
}

void PopulationLimits::ApplyToAll(std::span<Classification> everyone) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (limits_[i]) cutoffs2_[i] = KeepNearest(everyone, kTiers[i], *limits_[i]);
  }
  knows_cutoffs_ = true;
}

std::vector<simd::Band> PopulationLimits::BandsAtCutoffs(double furthest_move) {
  std::vector<simd::Band> bands;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!cutoffs2_[i]) continue;
    // By chance alone, the cutoff for n entities on a plane varies by one part in 2 sqrt(n). The
    // bands allow four times that, which is also far more than any rounding.
    const double cutoff = std::sqrt(*cutoffs2_[i]);
    const double margin =
        furthest_move * 1.001 + 2 * cutoff / std::sqrt(*limits_[i] + 1.0) + 1e-100;
    const double low = std::max(cutoff - margin, 0.0);
    bands_[i] = {low * low, (cutoff + margin) * (cutoff + margin)};
    bands.push_back({bands_[i].low2, std::min(bands_[i].high2, reach2_)});
  }
  return bands;
}

bool PopulationLimits::ApplyAtCutoffs(std::span<Classification> some, const CountByTier& others) {
  if (!knows_cutoffs_) return false;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!limits_[i]) continue;
    if (others[i] > *limits_[i]) return false;
    const std::optional<double> cutoff2 = KeepNearest(some, kTiers[i], *limits_[i] - others[i]);
    if (cutoff2.has_value() != cutoffs2_[i].has_value()) return false;
    if (cutoff2 && (*cutoff2 < bands_[i].low2 || *cutoff2 > bands_[i].high2)) return false;
    cutoffs2_[i] = cutoff2;
  }
  return true;
}

std::optional<double> PopulationLimits::KeepNearest(std::span<Classification> entities, Tier tier,
                                                    std::size_t most) {
  const auto others = std::ranges::partition(entities, [&](const Classification& entity) {
    return entity.tier == tier && !entity.pinned;
  });
  const std::span members(entities.begin(), others.begin());
  if (members.size() <= most) return std::nullopt;
  const auto surplus = members.subspan(most);
  std::ranges::nth_element(members, surplus.begin(), {}, [](const Classification& entity) {
    return std::tuple(entity.distance2, entity.id);
  });
  for (Classification& entity : surplus) entity.tier = kTiers[IndexOf(tier) + 1];
  return surplus.front().distance2;
}

}  // namespace tickwell
