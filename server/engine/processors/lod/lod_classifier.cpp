#include "engine/processors/lod/lod_classifier.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/base/buffers.h"
#include "engine/base/parallel.h"
#include "engine/simd/sort_ids.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

constexpr std::size_t kEntitiesPerTask = 1'024;
constexpr std::size_t kNanosPerEntity = 20;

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

// The reaches never fall from one tier to the next, so this is a count, and needs no branch.
Tier TierAt(const LodSettings& settings, double distance2, Tier was) {
  std::size_t beyond = 0;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    const auto& reaches2 = was <= kTiers[i] ? settings.stay_reach2 : settings.enter_reach2;
    beyond += distance2 >= reaches2[i] ? 1 : 0;
  }
  return kTiers[beyond];
}

double FurthestMove(std::span<const simd::Movement> movements) {
  double furthest2 = 0;
  for (const auto& [from, to] : movements)
    furthest2 = std::max(furthest2, SquaredDistance(from, to));
  return std::sqrt(furthest2);
}

}  // namespace

LodClassifier::LodClassifier(const Archetype& kind)
    : kind_(&kind),
      settings_(*kind.lod),
      reaches2_(ReachesOf(settings_)),
      places_(FinestCellSize(reaches2_)),
      shells_(reaches2_),
      limits_(settings_) {}

void LodClassifier::Add(const PlacedEntity& entity) {
  places_.Insert(entity);
  MarkDirty(entity);
}

void LodClassifier::Remove(const PlacedEntity& entity, Tier tier) {
  places_.Remove(entity);
  pins_.Set(entity.id, std::nullopt);
  if (limits_.Concerns(tier)) has_vacancy_ = true;
}

void LodClassifier::Move(std::span<const Relocation> moves) {
  places_.Move(moves);
  for (const Relocation& move : moves) MarkDirty({move.entity.id, move.destination});
}

void LodClassifier::Pin(const PlacedEntity& entity, std::optional<Tier> tier) {
  pins_.Set(entity.id, tier);
  MarkDirty(entity);
}

std::span<const Classification> LodClassifier::Classify(const Scene& scene,
                                                        std::size_t& classified) {
  Recycle(candidates_);
  Recycle(ids_);
  Recycle(results_);
  if (!scene.movements.empty())
    viewer_grid_.Build(scene.viewers, std::sqrt(settings_.stay_reach2.back()));
  FindCandidates(scene);
  classified += candidates_.size();
  SiftCandidates(scene);

  const bool ranks_may_shift =
      std::exchange(has_vacancy_, false) || !ids_.empty() || !scene.movements.empty();
  if (limits_.Concerns(Tier::kHigh) && ranks_may_shift) {
    ClassifyWithLimits(scene);
    classified += results_.size();
  } else {
    ClassifyIds(scene);
  }
  std::erase_if(results_, [](const Classification& entity) { return entity.tier == entity.was; });
  return results_;
}

// A world that takes moves but runs no frames must not grow without bound.
void LodClassifier::MarkDirty(const PlacedEntity& entity) {
  if (is_everyone_dirty_) return;
  dirty_.push_back(entity);
  is_everyone_dirty_ = dirty_.size() > 2 * places_.size() + 64;
}

void LodClassifier::FindCandidates(const Scene& scene) {
  if (std::exchange(is_everyone_dirty_, false)) {
    shells_.Clear();
    places_.FindInBands(std::array<Position, 1>(), std::array{simd::Band{0, kInfinity}},
                        candidates_);
  } else {
    candidates_.assign(dirty_.begin(), dirty_.end());
    shells_.Note(candidates_);
    shells_.FindCrossings(places_, scene.movements, candidates_);
  }
  Recycle(dirty_);
}

// Lists the candidates that may change their tier or compete for one. A candidate may be judged by
// a place that it has left. If that leaves it out, no harm is done, as its present place has a turn
// too.
void LodClassifier::SiftCandidates(const Scene& scene) {
  constexpr std::size_t kAhead = 16;
  const std::size_t count = candidates_.size();
  const std::size_t tasks = (count + kEntitiesPerTask - 1) / kEntitiesPerTask;
  ids_.resize(count);
  RunTasks(scene.workers, tasks, count * kNanosPerEntity, [&](std::size_t task) {
    const std::size_t end = std::min(count, (task + 1) * kEntitiesPerTask);
    for (std::size_t i = task * kEntitiesPerTask; i < end; ++i) {
      if (i + kAhead < count) scene.entities.PrefetchLocation(candidates_[i + kAhead].id);
      const Classification entity = ClassifyByDistance(scene, candidates_[i]);
      ids_[i] = entity.tier != entity.was || limits_.Concerns(entity.tier) ? entity.id : EntityId();
    }
  });
  std::erase(ids_, EntityId());
}

// Replaces the results with those of `ids_`, by where they are now.
void LodClassifier::ClassifyIds(const Scene& scene) {
  simd::SortIds(ids_);
  results_.clear();
  Prefetcher prefetcher(scene.entities, ids_, [](const Archetype& /*kind*/) {
    return std::vector{AxisColumn(0), AxisColumn(1), AxisColumn(2)};
  });
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    prefetcher.Before(i);
    results_.push_back(
        ClassifyByDistance(scene, {ids_[i], scene.entities[ids_[i]].row().position()}));
  }
}

Classification LodClassifier::ClassifyByDistance(const Scene& scene,
                                                 const PlacedEntity& entity) const {
  // An id that a transaction took back may since have gone to another kind of entity.
  if (!scene.entities.Contains(entity.id) || &scene.entities[entity.id].kind() != kind_) return {};
  double distance2 = settings_.stay_reach2.back();
  for (const std::size_t viewer : viewer_grid_.Near(entity.position))
    distance2 = std::min(distance2, SquaredDistance(entity.position, scene.viewers[viewer]));
  const Tier was = scene.entities[entity.id].cohort.tier;
  const std::optional<Tier> pin = pins_.Of(entity.id);
  return {entity.id, distance2, was, pin.value_or(TierAt(settings_, distance2, was)),
          pin.has_value()};
}

void LodClassifier::ClassifyWithLimits(const Scene& scene) {
  const auto classify_with_those_in = [&](std::span<const simd::Band> bands) {
    candidates_.clear();
    if (!bands.empty()) places_.FindInBands(scene.viewers, bands, candidates_);
    for (const PlacedEntity& entity : candidates_) ids_.push_back(entity.id);
    ClassifyIds(scene);
  };
  classify_with_those_in(limits_.BandsAtCutoffs(FurthestMove(scene.movements)));
  if (limits_.ApplyAtCutoffs(results_, CountOtherMembers(scene.entities))) return;
  classify_with_those_in(std::array{limits_.Reach()});
  limits_.ApplyToAll(results_);
}

// Those who are neither among the results nor pinned.
CountByTier LodClassifier::CountOtherMembers(const EntityStore& entities) const {
  CountByTier counts{};
  for (const Cohort& cohort : entities.CohortsOf(*kind_))
    counts[IndexOf(cohort.tier)] += cohort.size;
  for (const Classification& entity : results_) {
    --counts[IndexOf(entity.was)];
    if (entity.pinned) ++counts[IndexOf(entity.tier)];
  }
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] -= pins_.counts()[i];
  return counts;
}

}  // namespace tickwell
