#include "engine/query/neighbourhood.h"

#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "common/buffers.h"
#include "engine/base/sort_ids.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

// In radii for leaving: how far the surroundings reach, and how far the viewer and the fastest
// walker may go toward each other. The little that is left over covers rounding.
constexpr double kReach = 1.25;
constexpr double kMaxDrift = 0.24;
constexpr double kMaxStray = 0.249;
// The square of a far smaller radius would round to 0.
constexpr double kMinReach = 0x1p-20;

// More than rounding can take off a distance, as a share of it and in all.
constexpr double kRelativeError = 1e-12;
constexpr double kAbsoluteError = 1e-150;

double DistanceBetween(const Position& a, const Position& b) {
  return std::sqrt(SquaredDistance(a, b));
}

float RoundUp(double pace) {
  using Limits = std::numeric_limits<float>;
  return static_cast<float>(std::clamp<double>(1.001 * pace, Limits::min(), Limits::max()));
}

}  // namespace

bool Neighbourhood::IsMarginUsedUp(const WorldImpl& world) const {
  return MarginUsed(world, center_) > kMaxDrift * leave_radius_;
}

double Neighbourhood::MarginUsed(const WorldImpl& world, const Position& viewer) const {
  return DistanceBetween(surroundings_.center, viewer) + world.walked.Since(walked_at_search_);
}

void Neighbourhood::NoteChange(EntityId id) {
  // Bounds the list while a client does not read.
  constexpr std::size_t kAlwaysListed = 256;
  if (changed_.size() > 2 * neighbours_.size() + kAlwaysListed) NoteChangeOfAll();
  if (!have_all_changed_ && (changed_.empty() || changed_.back() != id)) changed_.push_back(id);
}

void Neighbourhood::NoteChangeOfAll() {
  have_all_changed_ = true;
  changed_.clear();
}

void Neighbourhood::NoteViewer(const ViewerState* viewer) {
  if (viewer != nullptr) {
    viewer_ = viewer->position;
    return;
  }
  viewer_.reset();
  NoteChangeOfAll();
  for (Neighbour& neighbour : std::exchange(neighbours_, {})) SetInside(neighbour, false);
}

bool Neighbourhood::NeedsSearch(const WorldImpl& world) const {
  return viewer_ && (have_all_changed_ || IsMarginUsedUp(world) ||
                     MarginUsed(world, *viewer_) > kMaxDrift * leave_radius_);
}

void Neighbourhood::Search(const WorldImpl& world, const Filter& filter, Scratch& scratch) {
  NoteStrays(world);
  surroundings_ = {center_, std::max(kReach * leave_radius_, kMinReach)};
  searched_at_ = world.time;
  walked_at_search_ = world.walked;
  seconds_ = odometer_ = 0;

  std::vector<EntityId>& ids = scratch.candidates;
  ids.clear();
  for (const Octree* octree : filter.octrees)
    octree->FindCandidates({&center_, 1}, {0, surroundings_.radius}, ids);
  SortIds(ids);
  scratch.found.clear();
  auto known = neighbours_.begin();
  const auto end = neighbours_.end();
  ForEachPlace(world.entities, ids, [&](std::size_t i, Place place) {
    for (; known != end && known->id < ids[i]; ++known) SetInside(*known, false);
    Neighbour neighbour = known != end && known->id == ids[i] ? *known++ : Neighbour{ids[i]};
    if (scratch.found.size() <= Area::kMaxNeighbours && Check(world, filter, place, neighbour))
      scratch.found.push_back(neighbour);
  });
  for (; known != end; ++known) SetInside(*known, false);
  neighbours_ = scratch.found;
  if (neighbours_.capacity() > 2 * size()) neighbours_.shrink_to_fit();
  next_crossing_ = NextCrossing(neighbours_, world.time);
}

// Before a search, notes as stale all who may have changed. Since the last update, a walker may
// have strayed beyond the surroundings, where no change to it is noted.
void Neighbourhood::NoteStrays(const WorldImpl& world) {
  const bool may_have_strayed = MarginUsed(world, center_) > kMaxStray * leave_radius_;
  FollowViewer(world.time);
  AddChanged();
  Recycle(changed_);
  for (Neighbour& neighbour : neighbours_)
    neighbour.is_stale |= have_all_changed_ || (may_have_strayed && neighbour.has_route);
  have_all_changed_ = false;
}

void Neighbourhood::FollowViewer(Micros now) {
  seconds_ = static_cast<double>(now - searched_at_) / kSecond;
  if (*viewer_ == center_) return;
  odometer_ += DistanceBetween(std::exchange(center_, *viewer_), *viewer_);
  odometer_ += kRelativeError * odometer_ + kAbsoluteError;
}

bool Neighbourhood::NeedsScan(Micros now) const {
  return viewer_ && (*viewer_ != center_ || now >= next_crossing_);
}

void Neighbourhood::CheckChanged(const WorldImpl& world, const Filter& filter, Scratch& scratch) {
  if (!viewer_) return;
  const bool has_moved = *viewer_ != center_;
  const bool scans = NeedsScan(world.time);
  FollowViewer(world.time);
  AddChanged();
  std::vector<Neighbour*>& due = scratch.due;
  scans ? FindDue(due) : FindChanged(due);
  Recycle(changed_);
  bool is_any_dropped = false;
  const auto check = [&](Neighbour& neighbour, Place place) {
    if (Check(world, filter, place, neighbour)) {
      if (!scans)
        next_crossing_ = std::min(next_crossing_, NextCrossing({&neighbour, 1}, world.time));
    } else {
      neighbour.id = {};
      is_any_dropped = true;
    }
  };
  const auto find = [&](std::size_t i) {
    const Place place = world.entities.Find(due[i]->id);
    if (!place.exists()) check(*due[i], place);
    return place;
  };
  ForEachPlace(due.size(), find, [&](std::size_t i, Place place) { check(*due[i], place); });
  if (is_any_dropped)
    std::erase_if(neighbours_,
                  [](const Neighbour& neighbour) { return neighbour.id == EntityId{}; });
  // A viewer that has moved will likely move again, which makes the exact time of no use.
  if (scans) next_crossing_ = has_moved ? world.time + 1 : NextCrossing(neighbours_, world.time);
}

// It has no branch, since few are due and no one can predict which.
void Neighbourhood::FindDue(std::vector<Neighbour*>& due) {
  due.resize(neighbours_.size());
  std::size_t count = 0;
  for (Neighbour& neighbour : neighbours_) {
    due[count] = &neighbour;
    count += MayHaveCrossed(neighbour) ? 1 : 0;
  }
  due.resize(count);
}

void Neighbourhood::FindChanged(std::vector<Neighbour*>& found) {
  found.clear();
  for (const EntityId id : changed_)
    found.push_back(&*std::ranges::lower_bound(neighbours_, id, {}, &Neighbour::id));
}

// Makes the changed entities neighbours that are due for a check.
void Neighbourhood::AddChanged() {
  if (changed_.empty()) return;
  SortAndDropRepeats(changed_);
  const auto known = std::ssize(neighbours_);
  for (const EntityId id : changed_) {
    const auto end = neighbours_.begin() + known;
    const auto found = std::ranges::lower_bound(neighbours_.begin(), end, id, {}, &Neighbour::id);
    if (found != end && found->id == id) {
      found->reaches_border_at = 0;
      found->is_stale = true;
    } else {
      neighbours_.push_back({id});
    }
  }
  std::ranges::inplace_merge(neighbours_, neighbours_.begin() + known, {}, &Neighbour::id);
}

// Reads where an entity is. Returns whether it is a neighbour now.
bool Neighbourhood::Check(const WorldImpl& world, const Filter& filter, Place place,
                          Neighbour& neighbour) {
  const Cohort* cohort = place.exists() ? &world.entities.CohortAt(place) : nullptr;
  const bool is_wanted = cohort != nullptr && filter.archetypes[cohort->archetype->index];
  const Position position = is_wanted ? world.PositionOf(place) : kNowhere;
  const auto border = [&] { return neighbour.is_inside ? leave_radius_ : radius_; };
  SetInside(neighbour, Sphere{center_, border()}.Contains(position));
  if (std::exchange(neighbour.is_stale, false) && neighbour.is_inside)
    stale_.push_back(neighbour.id);
  if (!is_wanted || !surroundings_.Contains(position)) return false;

  // No more than the greatest pace that a float holds covers in a microsecond.
  constexpr double kMaxGap = 1e30;
  neighbour.has_route = place.route() != nullptr;
  const Route* route = IsFrozen(*cohort) ? nullptr : place.route();
  const double error =
      kRelativeError * border() + kAbsoluteError +
      (route != nullptr ? Walker(place.position(), *route).ErrorAt(world.time) : 0);
  const double gap = 0.999 * std::abs(DistanceBetween(position, center_) - border()) - error;
  neighbour.pace = route != nullptr && route->pace > 0 ? RoundUp(route->pace) : 0;
  neighbour.reaches_border_at =
      std::min(gap, kMaxGap) + (1 - kRelativeError) * DistanceClosed(neighbour);
  return true;
}

void Neighbourhood::SetInside(Neighbour& neighbour, bool is_inside) {
  if (std::exchange(neighbour.is_inside, is_inside) == is_inside) return;
  (is_inside ? entered_ : left_).push_back(neighbour.id);
  // Another viewer may have its row, and yet not have heard of a change.
  neighbour.is_stale = true;
}

Micros Neighbourhood::NextCrossing(std::span<const Neighbour> neighbours, Micros now) const {
  double seconds = kInfinity;
  for (const Neighbour& neighbour : neighbours) {
    if (neighbour.pace == 0) continue;
    seconds = std::min(seconds,
                       (neighbour.reaches_border_at - DistanceClosed(neighbour)) / neighbour.pace);
  }
  if (seconds == kInfinity) return kNever;
  return now + static_cast<Micros>(std::clamp<double>(seconds * kSecond, 1, kMaxTime));
}

void Neighbourhood::TakeStale(std::vector<EntityId>& stale) {
  stale.insert(stale.end(), stale_.begin(), stale_.end());
  Recycle(stale_);
}

std::optional<AreaUpdate::Viewer> Neighbourhood::TakeCrossings() {
  if (entered_.empty() && left_.empty() && !is_new_ && viewer_) return std::nullopt;
  is_new_ = false;
  // Between two tries of an update, an entity may have come and gone again.
  AreaUpdate::Viewer news{.name = name_, .is_gone = is_gone()};
  std::ranges::sort(entered_);
  std::ranges::sort(left_);
  std::ranges::set_difference(entered_, left_, std::back_inserter(news.entered));
  std::ranges::set_difference(left_, entered_, std::back_inserter(news.left));
  Recycle(entered_);
  Recycle(left_);
  return news;
}

void Neighbourhood::Refile(const Area::Refile& refile) {
  if (filed_ ? viewer_ && filed_->center == surroundings_.center : !viewer_) return;
  refile(*this, filed_ ? &*filed_ : nullptr, viewer_ ? &surroundings_ : nullptr);
  filed_ = viewer_ ? std::optional(surroundings_) : std::nullopt;
}

}  // namespace tickwell
