#include "engine/processors/lod/recheck_schedule.h"

#include <algorithm>
#include <cmath>

#include "engine/base/pipeline.h"

namespace tickwell {
namespace {

double LengthOf(const Movement& movement) {
  return std::sqrt(SquaredDistance(movement.from, movement.to));
}

}  // namespace

void RecheckSchedule::Restart(std::span<Cohort> cohorts, std::span<const Position> viewers) {
  horizon_.Restart(viewers);
  for (Cohort& cohort : cohorts) {
    for (Chunk& chunk : cohort.chunks) {
      for (std::size_t row = 0; row < chunk.rows.size(); ++row) MakeDue({cohort, chunk, row});
    }
  }
}

template <typename Visit>
void RecheckSchedule::ForEachCandidate(EntityStore& entities, const Octree& places,
                                       std::span<const Position> centers, Ring ring,
                                       const Visit& visit) {
  Recycle(found_);
  Recycle(locations_);
  if (centers.empty()) return;
  places.FindCandidates(centers, ring, found_);
  locations_.resize(found_.size());
  entities.LocateAll(found_, locations_.data());
  Pipeline(
      0, found_.size(), [&](std::size_t i) { PrefetchDeadline(entities.At(locations_[i])); },
      [&](std::size_t i) { visit(entities.At(locations_[i])); });
}

void RecheckSchedule::MakeDue(EntityStore& entities, const Octree& places,
                              std::span<const Position> centers, Ring ring) {
  ForEachCandidate(entities, places, centers, ring, [&](const Entity& entity) { MakeDue(entity); });
}

void RecheckSchedule::FollowViewers(EntityStore& entities, const Octree& places,
                                    std::span<const Movement> movements, std::size_t viewer_count) {
  std::vector<double> lengths(movements.size());
  std::ranges::transform(movements, lengths.begin(), LengthOf);
  // A leap rechecks all within one viewer's horizon, and the leaves that its edge cuts.
  const double stride =
      odometer_.ChooseStride(lengths, 2 / std::max(static_cast<double>(viewer_count), 1.0));
  odometer_.Advance(stride);

  std::vector<Position> new_anchors;
  std::vector<Position> ends_of_leaps;
  for (const Movement& movement : movements) {
    if (LengthOf(movement) > stride) {
      horizon_.Leap(movement);
      ends_of_leaps.insert(ends_of_leaps.end(), {movement.from, movement.to});
    } else if (horizon_.Walk(movement)) {
      new_anchors.push_back(movement.to);
    }
  }
  std::erase(ends_of_leaps, kNowhere);
  MakeDue(entities, places, ends_of_leaps, {0, horizon_.distance()});
  ForEachCandidate(entities, places, new_anchors, horizon_.RingAfterWalk(stride),
                   [&](const Entity& entity) {
                     if (entity.row()[column_] == kInfinity) MakeDue(entity);
                   });
}

}  // namespace tickwell
