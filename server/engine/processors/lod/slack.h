// An entity's tier depends on one distance, to its nearest viewer, and that changes by no more than
// the two of them move. So an entity that is 30 m from its nearest tier boundary, its slack, need
// not be checked again until they could have covered 30 m. Its own share of that is its leash. For
// the viewers' share, it stores the reading of an odometer at which that runs out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "engine/processors/lod/viewers.h"
#include "engine/storage/octree.h"
#include "engine/types.h"

namespace tickwell {

// Adds up how far any viewer may have moved. A move is either a step or a teleport. Steps go on the
// odometer, and only the longest of a frame counts. A teleport would use up everyone's slack, so it
// is charged only to the entities that it concerns.
class Odometer {
 public:
  // `reach` is that of the widest tier, and must be above 0.
  explicit Odometer(double reach) : reach_(reach) {}

  double reading() const { return reading_; }
  double LongestStride() const { return reach_ / kRechecksPerReach; }
  // Far more than any rounding, of a distance within the culling distance or of a reading.
  double Margin() const { return reach_ * 1e-12 + reading_ * 1e-15; }

  void Advance(double distance) { reading_ += distance + Margin(); }
  void Reset() { reading_ = 0; }

  // Picks the stride that causes the fewest rechecks: longer moves count as teleports, each taken
  // to recheck the share `cost_of_teleport` of the entities. Sorts `distances`.
  double ChooseStride(std::span<double> distances, double cost_of_teleport) const {
    std::ranges::sort(distances, std::greater());
    double stride = 0;
    double min_cost = static_cast<double>(distances.size()) * cost_of_teleport;
    for (std::size_t teleports = 0; teleports < distances.size(); ++teleports) {
      const double cost = distances[teleports] / LongestStride() +
                          static_cast<double>(teleports) * cost_of_teleport;
      if (distances[teleports] > LongestStride() || cost >= min_cost) continue;
      stride = distances[teleports];
      min_cost = cost;
    }
    return stride;
  }

 private:
  // About how often an entity in reach is rechecked while the odometer advances by that reach.
  static constexpr double kRechecksPerReach = 16;

  double reach_;
  double reading_ = 0;
};

// Keeps the far parts of a world from costing anything, however long viewers walk. An entity that
// is beyond the culling distance of every viewer has no deadline. Two things give it one again:
//  - It uses up its leash.
//  - A viewer comes near. Each may drift only so far from its anchor. Then it gets a new anchor,
//    and the ring that this brings near is searched.
// So no point within such an entity's leash is in reach of any point that a viewer may drift to.
class Culling {
 public:
  // `reach` is that of the widest tier, and must be above 0.
  explicit Culling(double reach) : reach_(reach), longest_drift_(reach / 4) {}

  double reach() const { return reach_; }
  double leash() const { return reach_ / 8; }
  double distance() const { return OuterReach() + longest_drift_; }

  // The ring around a new anchor where entities may need a deadline, after steps of up to `stride`.
  Ring RingAfterStep(double stride) const {
    return {std::max(reach_ - stride, 0.0) * 0.999, OuterReach()};
  }

  // The caller must recheck everyone.
  void Restart(std::span<const Position> viewers) {
    anchors_.clear();
    for (const Position& viewer : viewers) Teleport({kNowhere, viewer});
  }

  // Returns whether the viewer has anchored anew.
  bool Step(const Movement& movement) {
    auto entry = anchors_.extract(anchors_.find(movement.from));
    Anchor& anchor = entry.mapped();
    const bool is_at_end =
        SquaredDistance(anchor.position, movement.to) > anchor.max_drift * anchor.max_drift;
    if (is_at_end) anchor = AnchorAt(movement.to);
    entry.key() = movement.to;
    anchors_.insert(std::move(entry));
    return is_at_end;
  }

  // The caller must recheck all that is within the culling distance of its new position.
  void Teleport(const Movement& movement) {
    if (movement.from != kNowhere) anchors_.erase(anchors_.find(movement.from));
    if (movement.to != kNowhere) anchors_.emplace(movement.to, AnchorAt(movement.to));
  }

 private:
  struct Anchor {
    Position position{};
    double max_drift = 0;
  };

  // From an anchor, with a little more for rounding.
  double OuterReach() const { return reach_ + longest_drift_ + 1.01 * leash(); }

  // Varies the allowed drift, so viewers that start together do not all re-anchor in one frame.
  Anchor AnchorAt(const Position& position) {
    constexpr std::uint64_t kLengths = 128;
    const auto length = static_cast<double>(anchors_made_++ * 49 % kLengths) / kLengths;
    return {position, longest_drift_ * (1 - 0.75 * length)};
  }

  double reach_;
  double longest_drift_;
  // By where their viewers stand. Two on one spot may swap anchors, which does no harm.
  std::multimap<Position, Anchor> anchors_;
  std::uint64_t anchors_made_ = 0;
};

}  // namespace tickwell
