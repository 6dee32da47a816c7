#include "reference/naive_lod.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

namespace tickwell::reference {
namespace {

const TierConfig& TierOf(const SimulationLodTrait& lod, std::size_t tier) {
  return *std::array{&lod.high, &lod.medium, &lod.low}[tier];
}

double Distance2(const Position& at, const std::vector<Position>& viewers) {
  double least = kInfinity;
  for (const Position& viewer : viewers) {
    const double dx = at[0] - viewer[0];
    const double dy = at[1] - viewer[1];
    const double dz = at[2] - viewer[2];
    least = std::min(least, (dx * dx + dy * dy) + dz * dz);
  }
  return least;
}

Tier TierByDistance(const SimulationLodTrait& lod, double d2, Tier was) {
  for (std::size_t tier = 0; tier < 3; ++tier) {
    double reach = TierOf(lod, tier).distance.value_or(std::array{5000, 10000, 30000}[tier]);
    if (IndexOf(was) <= tier) reach *= 1 + lod.hysteresis;
    if (d2 < reach * reach) return kTiers[tier];
  }
  return Tier::kOff;
}

}  // namespace

void Classify(std::map<EntityId, NaiveEntity>& entities, const std::vector<Position>& viewers,
              Micros now) {
  std::vector<std::tuple<double, EntityId, NaiveEntity*>> unpinned;
  for (auto& [id, entity] : entities) {
    if (!entity.config->simulation_lod) continue;
    const double d2 = Distance2(entity.PositionAt(now), viewers);
    entity.tier =
        entity.pin.value_or(TierByDistance(*entity.config->simulation_lod, d2, entity.tier));
    if (!entity.pin) unpinned.emplace_back(d2, id, &entity);
  }
  std::ranges::sort(unpinned);
  for (std::size_t tier = 0; tier < 3; ++tier) {
    std::map<const EntityConfig*, std::uint32_t> counts;
    for (const auto& [d2, id, entity] : unpinned) {
      const auto limit = TierOf(*entity->config->simulation_lod, tier).max_count;
      if (entity->tier == kTiers[tier] && limit && ++counts[entity->config] > *limit) {
        entity->tier = kTiers[tier + 1];
      }
    }
  }
}

bool IsFrozen(const NaiveEntity& entity) {
  const auto& lod = entity.config->simulation_lod;
  return lod && lod->variable_ticking && lod->off.policy == OffPolicy::kFreeze &&
         entity.tier == Tier::kOff;
}

Micros IntervalOf(const SimulationLodTrait& lod, Tier tier) {
  return (tier == Tier::kOff ? lod.off.tick_interval : TierOf(lod, IndexOf(tier)).tick_interval)
      .value_or(static_cast<Micros>(IndexOf(tier)) * 500'000);
}

bool IsDue(const NaiveEntity& entity, Micros frame_start, Micros frame_end) {
  const auto& lod = entity.config->simulation_lod;
  if (!lod || !lod->variable_ticking) return true;
  const bool is_off = entity.tier == Tier::kOff;
  if (is_off && lod->off.policy.value_or(OffPolicy::kTick) != OffPolicy::kTick) return false;
  const Micros interval = IntervalOf(*lod, entity.tier);
  if (interval == 0) return true;
  const Micros offset =
      lod->spread ? static_cast<Micros>(ToNumber(entity.id) % 8) * interval / 8 : 0;
  return (frame_end + offset) / interval != (frame_start + offset) / interval;
}

}  // namespace tickwell::reference
