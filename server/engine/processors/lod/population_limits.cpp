#include "engine/processors/lod/population_limits.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tickwell {

PopulationLimits::PopulationLimits(const LodSettings& settings) : limits_(settings.max_count) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!limits_[i]) continue;
    coarsest_ = kTiers[i];
    reach_ = std::sqrt(settings.stay_reach2[i]) * 1.001;  // With room for rounding.
  }
}

void PopulationLimits::ApplyToAll(std::span<Classification> everyone, double drift) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (limits_[i]) cutoffs2_[i] = KeepNearest(everyone, kTiers[i], *limits_[i]);
    if (!cutoffs2_[i]) continue;
    // By chance alone, the cutoff for n entities on a plane varies by one part in 2 sqrt(n). The
    // bands allow five times that.
    const double cutoff = std::sqrt(*cutoffs2_[i]);
    const double margin = drift + 2.5 * cutoff / std::sqrt(*limits_[i] + 1.0);
    bands_[i] = {cutoff - margin, cutoff + margin};
  }
  knows_cutoffs_ = true;
}

bool PopulationLimits::ApplyAtCutoffs(std::span<Classification> some, const CountByTier& others) {
  if (!knows_cutoffs_) return false;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!limits_[i]) continue;
    if (others[i] > *limits_[i]) return false;
    const std::optional<double> cutoff2 = KeepNearest(some, kTiers[i], *limits_[i] - others[i]);
    if (cutoff2.has_value() != cutoffs2_[i].has_value()) return false;
    const double cutoff = std::sqrt(cutoff2.value_or(0));
    if (cutoff2 && (cutoff < bands_[i].inner || cutoff > bands_[i].outer)) return false;
    cutoffs2_[i] = cutoff2;
  }
  return true;
}

double PopulationLimits::SlackAt(double distance) const {
  double slack = kInfinity;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (cutoffs2_[i])
      slack = std::min(slack, std::max(bands_[i].inner - distance, distance - bands_[i].outer));
  }
  return slack;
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
