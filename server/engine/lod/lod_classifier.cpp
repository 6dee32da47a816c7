#include "engine/lod/lod_classifier.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "engine/buffers.h"
#include "engine/hash/terms.h"

namespace tickwell {
namespace {

constexpr std::size_t kEntitiesPerTask = 128;
constexpr std::size_t kNanosPerEntity = 40;

// Every distinct squared distance at which a tier can change, ascending.
std::vector<double> ReachesOf(const LodSettings& settings) {
  std::vector<double> reaches2(settings.enter_reach2.begin(), settings.enter_reach2.end());
  reaches2.insert(reaches2.end(), settings.stay_reach2.begin(), settings.stay_reach2.end());
  SortAndDropRepeats(reaches2);
  std::erase(reaches2, 0.0);
  return reaches2;
}

// Cells much smaller than the innermost tier would only make the tree deeper.
double FinestCellSize(const std::vector<double>& reaches2) {
  return reaches2.empty() ? 1 : std::max(std::sqrt(reaches2.front()) / 16, 1e-6);
}

Tier TierAt(const LodSettings& settings, double distance2, Tier was) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    const double reach2 = was <= kTiers[i] ? settings.stay_reach2[i] : settings.enter_reach2[i];
    if (distance2 < reach2) return kTiers[i];
  }
  return Tier::kOff;
}

}  // namespace

LodClassifier::LodClassifier(const EntityTemplate& kind)
    : kind_(&kind),
      settings_(*kind.lod),
      reaches2_(ReachesOf(settings_)),
      places_(FinestCellSize(reaches2_)) {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (settings_.max_count[i]) coarsest_limited_tier_ = kTiers[i];
  }
}

void LodClassifier::Add(const PlacedEntity& entity) {
  places_.Insert(entity);
  Unsettle(entity.id);
}

void LodClassifier::Remove(const PlacedEntity& entity, Tier tier) {
  places_.Remove(entity);
  Unpin(entity.id);
  if (coarsest_limited_tier_ && tier <= *coarsest_limited_tier_) has_vacancy_ = true;
}

void LodClassifier::Move(const PlacedEntity& entity, const Position& destination) {
  if (destination == entity.position) return;
  places_.Remove(entity);
  Add({entity.id, destination});
}

void LodClassifier::Pin(EntityId id, std::optional<Tier> tier) {
  Unpin(id);
  if (tier) {
    pins_.emplace(id, *tier);
    hash_of_pins_ += HashOfPin(id, *tier);
  }
  Unsettle(id);
}

std::optional<Tier> LodClassifier::PinOf(EntityId id) const {
  if (pins_.empty()) return std::nullopt;
  const auto pin = pins_.find(id);
  return pin != pins_.end() ? std::optional(pin->second) : std::nullopt;
}

std::span<const Classification> LodClassifier::Classify(const EntityStore& entities,
                                                        const Viewers& viewers,
                                                        std::span<const simd::Movement> movements,
                                                        const Workers& workers) {
  Recycle(results_);
  Recycle(candidates_);
  if (!movements.empty()) places_.FindCrossings(movements, reaches2_, candidates_);
  for (const EntityId id : unsettled_) {
    // An id that a transaction took back may since have gone to another kind of entity.
    if (!entities.Contains(id) || &entities[id].kind() != kind_) continue;
    candidates_.push_back({id, entities[id].row().position()});
  }
  Recycle(unsettled_);
  ClassifyByDistance(entities, viewers, workers);
  if (!coarsest_limited_tier_) return results_;

  const bool ranks_may_shift =
      std::exchange(has_vacancy_, false) || !movements.empty() ||
      std::ranges::any_of(results_, [&](const Classification& entity) {
        return IsContending(entity) || entity.was <= *coarsest_limited_tier_;
      });
  if (ranks_may_shift) {
    std::erase_if(results_, [&](const Classification& entity) { return IsContending(entity); });
    const std::size_t first_contender = results_.size();
    FindContenders(viewers);
    ClassifyByDistance(entities, viewers, workers);
    ApplyLimits(std::span(results_).subspan(first_contender));
  }
  return results_;
}

void LodClassifier::Unpin(EntityId id) {
  const std::optional<Tier> pin = PinOf(id);
  if (!pin) return;
  pins_.erase(id);
  hash_of_pins_ -= HashOfPin(id, *pin);
}

void LodClassifier::Unsettle(EntityId id) {
  // A world that takes moves but runs no frames must not grow without bound. Dropping the repeats
  // whenever the buffer is full keeps the cost per call logarithmic.
  if (unsettled_.size() == unsettled_.capacity() && unsettled_.size() > 2 * places_.size()) {
    SortAndDropRepeats(unsettled_);
    unsettled_.reserve(2 * unsettled_.size());
  }
  unsettled_.push_back(id);
}

// Appends a result for each candidate.
void LodClassifier::ClassifyByDistance(const EntityStore& entities, const Viewers& viewers,
                                       const Workers& workers) {
  const std::size_t count = candidates_.size();
  results_.resize(results_.size() + count);
  const auto results = std::span(results_).last(count);
  const std::size_t tasks = (count + kEntitiesPerTask - 1) / kEntitiesPerTask;
  workers.Run(tasks, count * kNanosPerEntity, [&](std::size_t task) {
    const std::size_t end = std::min(count, (task + 1) * kEntitiesPerTask);
    for (std::size_t i = task * kEntitiesPerTask; i < end; ++i) {
      const auto [id, position] = candidates_[i];
      const double distance2 =
          viewers.NearestSquaredDistance(position, settings_.stay_reach2.back());
      const Tier was = entities[id].cohort.tier;
      const std::optional<Tier> pin = PinOf(id);
      results[i] = {id, distance2, was, pin.value_or(TierAt(settings_, distance2, was)),
                    pin.has_value()};
    }
  });
}

// Whether the entity is near enough to hold a limited tier.
bool LodClassifier::IsContending(const Classification& entity) const {
  return entity.distance2 < settings_.stay_reach2[IndexOf(*coarsest_limited_tier_)];
}

// The contenders are those whom the reach would sweep over if every viewer had just arrived.
void LodClassifier::FindContenders(const Viewers& viewers) {
  arrivals_.clear();
  for (const Position& position : viewers.positions()) arrivals_.push_back({kNowhere, position});
  candidates_.clear();
  const auto reach2 = std::span(settings_.stay_reach2).subspan(IndexOf(*coarsest_limited_tier_), 1);
  places_.FindCrossings(arrivals_, reach2, candidates_);
}

void LodClassifier::ApplyLimits(std::span<Classification> contenders) const {
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    if (!settings_.max_count[i]) continue;
    const auto others = std::ranges::partition(contenders, [&](const Classification& entity) {
      return entity.tier == kTiers[i] && !entity.pinned;
    });
    const std::span members(contenders.begin(), others.begin());
    if (members.size() <= *settings_.max_count[i]) continue;
    const auto surplus = members.subspan(*settings_.max_count[i]);
    std::ranges::nth_element(members, surplus.begin(), {}, [](const Classification& entity) {
      return std::tuple(entity.distance2, entity.id);
    });
    for (Classification& entity : surplus) entity.tier = kTiers[i + 1];
  }
}

}  // namespace tickwell
