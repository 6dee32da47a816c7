// Finds who comes into and goes out of one viewer's area.
//
// It lists the viewer's neighbours: the entities within a margin around the area. The octree is
// searched only when the viewer and the world's fastest walker may have used up that margin. A
// neighbour's position is read only when a command names it, or when its own pace and the viewer's
// steps add up to its distance from the border.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/area.h"
#include "engine/storage/octree.h"
#include "engine/world/world_impl.h"

namespace tickwell {

class Neighbourhood {
  struct Neighbour {
    EntityId id{};
    double reaches_border_at = 0;  // The least DistanceClosed at which it can.
    float pace = 0;                // Rounded up.
    bool has_route = false;
    bool is_inside = false;
    bool is_stale = false;  // Until its next check: whether its row may no longer hold.
  };

 public:
  // Working memory, which the neighbourhoods on one thread share.
  struct Scratch {
    std::vector<EntityId> candidates;
    std::vector<Neighbour> found;
    std::vector<Neighbour*> due;
  };

  // Which entities count, and the octrees that hold them.
  struct Filter {
    std::bitset<kMaxEntityConfigs> archetypes;
    std::vector<const Octree*> octrees;
  };

  Neighbourhood(std::string viewer, const AreaSpec& spec)
      : radius_(spec.radius),
        leave_radius_(std::max(spec.leave_radius, spec.radius)),
        name_(std::move(viewer)) {}

  const std::string& viewer() const { return name_; }
  std::size_t size() const { return neighbours_.size(); }
  // No neighbour walks over the border before this, if the viewer stays.
  Micros next_crossing() const { return next_crossing_; }
  bool IsMarginUsedUp(const WorldImpl& world) const;

  void NoteChange(EntityId id);
  void NoteChangeOfAll();
  // Null for a viewer that is gone.
  void NoteViewer(const ViewerState* viewer);
  bool is_gone() const { return !viewer_; }

  // Different neighbourhoods may be updated at once. A search stops once it has found more than
  // Area::kMaxNeighbours.
  bool NeedsSearch(const WorldImpl& world) const;
  void Search(const WorldImpl& world, const Filter& filter, Scratch& scratch);
  // Whether any neighbour may have crossed the border without a command.
  bool NeedsScan(Micros now) const;
  void CheckChanged(const WorldImpl& world, const Filter& filter, Scratch& scratch);

  // Appends the entities whose rows may no longer hold.
  void TakeStale(std::vector<EntityId>& stale);
  // Those who have come and gone since the last call. Nothing if there is no news.
  std::optional<AreaUpdate::Viewer> TakeCrossings();
  // Tells `refile` of any change to the surroundings.
  void Refile(const Area::Refile& refile);

  bool is_active = false;  // For its area, which lists those that may have news.

 private:
  double MarginUsed(const WorldImpl& world, const Position& viewer) const;
  void FollowViewer(Micros now);
  // The most that a neighbour and the viewer have gone together since the search.
  double DistanceClosed(const Neighbour& neighbour) const {
    return neighbour.pace * seconds_ + odometer_;
  }
  bool MayHaveCrossed(const Neighbour& neighbour) const {
    return DistanceClosed(neighbour) >= neighbour.reaches_border_at;
  }
  void NoteStrays(const WorldImpl& world);
  void AddChanged();
  void FindDue(std::vector<Neighbour*>& due);
  void FindChanged(std::vector<Neighbour*>& found);
  bool Check(const WorldImpl& world, const Filter& filter, Place place, Neighbour& neighbour);
  void SetInside(Neighbour& neighbour, bool is_inside);
  Micros NextCrossing(std::span<const Neighbour> neighbours, Micros now) const;

  // These two come first, since every change that concerns the area touches them.
  std::vector<EntityId> changed_;
  bool have_all_changed_ = true;

  double radius_;
  double leave_radius_;
  std::optional<Position> viewer_;
  Position center_{};                  // Where the viewer was at the last update.
  std::vector<Neighbour> neighbours_;  // By id.
  Micros next_crossing_ = kNever;

  // Of the last search.
  Sphere surroundings_;
  Micros searched_at_ = 0;
  DistanceWalked walked_at_search_;
  // From then until the last update: the time, and the length of the viewer's path.
  double seconds_ = 0;
  double odometer_ = 0;

  std::string name_;
  std::optional<Sphere> filed_;
  bool is_new_ = true;
  std::vector<EntityId> entered_;
  std::vector<EntityId> left_;
  std::vector<EntityId> stale_;
};

}  // namespace tickwell
