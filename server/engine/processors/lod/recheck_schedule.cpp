#include "engine/processors/lod/recheck_schedule.h"

#include <algorithm>
#include <cmath>

#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

double LengthOf(const Movement& movement) {
  return std::sqrt(SquaredDistance(movement.from, movement.to));
}

}  // namespace

void RecheckSchedule::MakeDue(EntityStore& entities, const Octree& places,
                              std::span<const Position> centers, Ring ring) {
  Recycle(found_);
  if (centers.empty()) return;
  places.FindCandidates(centers, ring, found_);
  Prefetcher prefetcher(entities, found_,
                        [&](const Archetype& /*kind*/) { return Prefetcher::Cells{{column_}}; });
  for (std::size_t i = 0; i < found_.size(); ++i) {
    prefetcher.Before(i);
    MakeDue(entities[found_[i]]);
  }
}

void RecheckSchedule::NoteLeap(const Entity& entity, double distance) const {
  const double deadline = entity.row()[column_];
  if (distance == kInfinity) {
    MakeDue(entity);
  } else if (deadline != kInfinity) {
    SetDeadline(entity, odometer_.DeadlineAfterLeap(deadline, distance));
  }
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
  MakeDue(entities, places, new_anchors, horizon_.RingAfterWalk(stride));
}

}  // namespace tickwell
