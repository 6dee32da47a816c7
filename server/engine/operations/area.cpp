// Implements Area: tracks the entities near a viewer, and extrapolates their values and
// positions.
#include <algorithm>
#include <bitset>
#include <cmath>
#include <iterator>
#include <span>

#include "common/buffers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/area.h"
#include "engine/base/prefetch.h"
#include "engine/entity/advance.h"
#include "engine/entity/flips.h"
#include "engine/operations/lookahead.h"
#include "engine/query/entity_reader.h"
#include "engine/query/selection.h"
#include "engine/storage/prefetcher.h"
#include "engine/types.h"
#include "engine/world/catch_up.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

bool IsChainedTarget(const Archetype& archetype, Slot slot) {
  const Rule* rule = archetype.RuleFor(slot);
  return rule != nullptr && rule->chained;
}

// Whether what the area shows depends on when the entity is updated, which no line can predict.
bool DependsOnCadence(const MutableEntity& projected, const AreaSpec& spec,
                      std::span<const Slot> slots, std::span<const Event> events_of_projection) {
  if (std::ranges::count(events_of_projection, EventType::kOutOfCuts, &Event::type) > 0)
    return true;
  const Archetype& archetype = projected.archetype;
  if (!archetype.has_chained_rules) return false;
  const auto is_chained = [&](Slot slot) { return IsChainedTarget(archetype, slot); };
  const auto acts_on_chained = [&](const Threshold& threshold) {
    return (threshold.Cuts() || spec.with_thresholds) && is_chained(threshold.attribute);
  };
  return std::ranges::any_of(slots, is_chained) ||
         std::ranges::any_of(archetype.thresholds, acts_on_chained) ||
         HasChainedCondition(projected);
}

// Gives the line the slope of a run, and brings `end` forward to where the run bends or jumps.
void FollowRun(const EntityView& state, const Rule& rule, Line& line, Micros& end) {
  const Run run(rule, state.row);
  const Bounds bounds = rule.bounds.For(state.row);
  const Comparison at_bound = run.rate() > 0 ? Comparison{Relation::kAtLeast, bounds.max}
                                             : Comparison{Relation::kAtMost, bounds.min};
  if (run.rate() == 0 || at_bound.HoldsFor(line.value)) return;
  if (rule.interval > 0) {
    end = std::min(end, state.updated_at + rule.interval - run.RemainderAt(state.updated_at));
  } else {
    line.rate = run.rate() / rule.SecondsPerUnit();
    end = std::min(end, run.NextFlip(at_bound, state.updated_at));
  }
}

void ListStates(const ConstEntity& entity, const MutableEntity& projected, const AreaSpec& spec,
                Extrapolation& extrapolation) {
  extrapolation.is_frozen =
      spec.with_effects && (IsFrozen(entity.cohort) || projected.is_despawned);
  extrapolation.effects.clear();
  extrapolation.thresholds.clear();
  const std::size_t effects = spec.with_effects ? projected.instances().size() : 0;
  for (const Instance& instance :
       projected.instances().first(std::min(effects, Area::kMaxEffectsInRow)))
    extrapolation.effects.emplace_back(StateOf(instance, projected)).progress.reset();
  if (!spec.with_thresholds) return;
  for (const Threshold& threshold : projected.archetype.thresholds) {
    const bool is_chained = IsChainedTarget(projected.archetype, threshold.attribute);
    if ((is_chained ? entity.view() : projected.view()).Holds(threshold))
      extrapolation.thresholds.push_back(threshold.name);
  }
}

bool HaveSameStates(const Extrapolation& earlier, const Extrapolation& later) {
  const Micros elapsed = earlier.is_frozen ? 0 : later.start - earlier.start;
  const auto goes_on_as = [&](const EffectState& own, const EffectState& other) {
    return own.name == other.name && own.strength == other.strength && own.source == other.source &&
           own.dormant == other.dormant &&
           other.time_left ==
               (own.time_left ? std::optional(*own.time_left - elapsed) : std::nullopt);
  };
  return earlier.is_frozen == later.is_frozen && earlier.thresholds == later.thresholds &&
         std::ranges::equal(earlier.effects, later.effects, goes_on_as);
}

// `reader` must be projected. It overwrites `extrapolation`, so that a loop can reuse the memory.
void Extrapolate(EntityReader& reader, const ConstEntity& entity, const AreaSpec& spec,
                 std::span<const Slot> slots, Micros now, Extrapolation& extrapolation) {
  const MutableEntity projected = reader.Copy(entity);
  const Archetype& archetype = entity.archetype();
  const bool is_frozen = IsFrozen(entity.cohort);
  const bool stands_still = is_frozen || projected.is_despawned;
  extrapolation.start = now;
  extrapolation.end = stands_still ? kNever : NextChange(projected);
  extrapolation.lines.clear();
  for (const Slot slot : slots) {
    Line& line = extrapolation.lines.emplace_back();
    line.value = IsChainedTarget(archetype, slot) ? entity.row().attribute(slot)
                                                  : projected.view().Value(slot);
    const Rule* rule = archetype.RunFor(slot);
    if (rule != nullptr && !stands_still)
      FollowRun(projected.view(), *rule, line, extrapolation.end);
  }
  extrapolation.position = projected.PresentPosition();
  extrapolation.velocity = {};
  if (projected.walks() && !stands_still) {
    const Walker::Course course = projected.walker().CourseAt(now);
    extrapolation.velocity = course.velocity;
    extrapolation.end = std::min(extrapolation.end, course.next_turn);
  }
  ListStates(entity, projected, spec, extrapolation);
  if (!is_frozen && DependsOnCadence(projected, spec, slots, reader.events()))
    extrapolation.end = std::min(extrapolation.end, std::max(NextChangeOfValues(entity), now + 1));
}

// In radii for leaving: how far the surroundings reach, and how far the viewer and the fastest
// walker may go toward each other. The little that is left over covers rounding.
constexpr double kReach = 1.25;
constexpr double kMaxDrift = 0.24;
// The square of a far smaller radius would round to 0.
constexpr double kMinReach = 0x1p-20;

Status TooCrowded() {
  return ResourceExhausted(
      "radius: more than the limit of {} entities stand in or around the area; use a "
      "smaller one, or fewer `entity_configs`",
      Area::kMaxNeighbours);
}

}  // namespace

void DistanceWalked::Add(double distance) {
  // A sum so much larger would round the distance away.
  if (distance > 0 && sum_ >= 0x1p30 * distance) {
    sum_ = 0;
    ++restarts_;
  }
  sum_ += distance;
}

double DistanceWalked::Since(const DistanceWalked& earlier) const {
  return restarts_ == earlier.restarts_ ? sum_ - earlier.sum_ : kInfinity;
}

bool Extrapolation::Predicts(const Extrapolation& later) const {
  // A tenth of what clients are promised, which leaves the rest for rounding.
  constexpr double kTolerance = 1e-10;
  const double seconds = static_cast<double>(later.start - start) / kSecond;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const double error = std::abs(position[axis] + velocity[axis] * seconds - later.position[axis]);
    const double allowed = std::max(kTolerance, 0x1p-51 * std::abs(later.position[axis]));
    if (velocity[axis] != later.velocity[axis] || error > (velocity[axis] != 0 ? allowed : 0))
      return false;
  }
  return HaveSameStates(*this, later) &&
         std::ranges::equal(lines, later.lines, [&](const Line& own, const Line& other) {
           return own.rate == other.rate &&
                  std::abs(own.value + own.rate * seconds - other.value) <= kTolerance;
         });
}

Status Area::Resolve(const World& world) {
  Problems problems;
  CheckName(problems, FieldPath("viewer"), spec_.viewer);
  if (CheckNumber(problems, FieldPath("radius"), spec_.radius) && spec_.radius <= 0)
    AddError(problems, FieldPath("radius"), "{} is not above 0; use more", spec_.radius);
  if (spec_.leave_radius != 0 &&
      CheckNumber(problems, FieldPath("leave_radius"), spec_.leave_radius) &&
      spec_.leave_radius < spec_.radius) {
    AddError(problems, FieldPath("leave_radius"), "{} is less than the radius of {}; use more",
             spec_.leave_radius, spec_.radius);
  }
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  QuerySpec query{.entity_configs = spec_.entity_configs};
  if (!spec_.attributes.empty()) query.attributes = spec_.attributes;
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection, ResolveQuery(world.impl(), query));
  slots_ = selection.slots;
  archetypes_ = selection.archetypes;

  std::vector<std::string> names;
  for (const Slot slot : slots()) names.push_back(world.attribute_names()[slot]);
  // If the columns changed, the client's rows are useless. Faking a move has them all sent again.
  for (Neighbour& neighbour : neighbours_) {
    if (neighbour.shown && names != column_names_) neighbour.shown->position = kNowhere;
  }
  column_names_ = std::move(names);
  NoteChangeOfAll();
  return {};
}

void Area::NoteChange(EntityId id) {
  // Bounds the list while a client does not read.
  constexpr std::size_t kAlwaysListed = 256;
  if (changed_.size() > 2 * neighbours_.size() + kAlwaysListed) NoteChangeOfAll();
  if (!have_all_changed_ && (changed_.empty() || changed_.back() != id)) changed_.push_back(id);
}

void Area::NoteChangeOfAll() {
  have_all_changed_ = has_viewer_changed_ = true;
  changed_.clear();
}

Status Area::Update(World& world, AreaUpdate& update) {
  TICKWELL_RETURN_IF_ERROR(Resolve(world));
  return UpdateChanged(world, [](std::size_t /*bytes*/) { return Status(); }, update);
}

Status Area::UpdateChanged(World& world, const std::function<Status(std::size_t bytes)>& admit,
                           AreaUpdate& update) {
  WorldImpl& impl = world.impl();
  const Position old_center = viewer_.position;
  if (std::exchange(has_viewer_changed_, false) || impl.time >= viewer_.expires_at)
    TICKWELL_RETURN_IF_ERROR(FollowViewer(impl));
  if (viewer_.position != old_center || impl.time >= next_crossing_) FindCrossings(impl.time);
  if (have_all_changed_ || IsMarginUsedUp(world)) TICKWELL_RETURN_IF_ERROR(FindNeighbours(impl));
  FindEndedExtrapolations(impl.time);
  TICKWELL_RETURN_IF_ERROR(admit(BytesAfterVisits()));
  const auto is_shown = [&](const ConstEntity& entity) {
    return archetypes_[entity.archetype().index] &&
           IsInside(impl.PositionOf(entity.place()), /*is_shown=*/true);
  };
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(impl, changed_, /*events=*/0, is_shown));
  VisitChanged(impl, update);
  TICKWELL_RETURN_IF_ERROR(impl.checkpoints->status());
  return neighbours_.size() <= kMaxNeighbours ? Status() : TooCrowded();
}

Status Area::FollowViewer(const WorldImpl& world) {
  const auto viewer = world.viewers.by_name().find(spec_.viewer);
  if (viewer == world.viewers.by_name().end()) {
    return Refusal(StatusCode::kNotFound,
                   "viewer: the world has no viewer {}, or no longer; set it with UpdateViewers",
                   Quoted(spec_.viewer));
  }
  viewer_ = viewer->second;
  return {};
}

bool Area::IsMarginUsedUp(const World& world) const {
  const double drift = std::sqrt(SquaredDistance(surroundings_.center, viewer_.position));
  return drift + world.impl().walked.Since(walked_at_search_) >
         kMaxDrift * EdgeFor(/*is_shown=*/true);
}

// Marks as changed the neighbours that have entered or left, or that may have if they walk.
void Area::FindCrossings(Micros now) {
  next_crossing_ = kNever;
  for (const Neighbour& neighbour : neighbours_) {
    const Micros crossing = NextCrossing(neighbour);
    if (crossing <= now) {
      changed_.push_back(neighbour.id);
    } else {
      next_crossing_ = std::min(next_crossing_, crossing);
    }
  }
}

// The earliest time at which it can be on the other side of the border, if the viewer stays.
Micros Area::NextCrossing(const Neighbour& neighbour) const {
  const bool is_shown = neighbour.shown != nullptr;
  if (IsInside(neighbour.position, is_shown) != is_shown) return 0;
  if (neighbour.pace == 0) return kNever;
  const double distance = std::sqrt(SquaredDistance(neighbour.position, viewer_.position));
  const double gap = 0.999 * std::abs(distance - EdgeFor(is_shown)) - neighbour.error;
  const double wait = std::clamp<double>(gap / neighbour.pace * kSecond, 1, kMaxTime);
  return neighbour.visited_at + static_cast<Micros>(wait);
}

std::size_t Area::BytesAfterVisits() const {
  constexpr std::size_t kSpareAndOverhead = 128;
  const std::size_t of_neighbour = sizeof(Neighbour) + sizeof(Extrapolation) +
                                   slots().size() * sizeof(Line) +
                                   most_states_ * sizeof(EffectState) + kSpareAndOverhead;
  return sizeof(Area) + (neighbours_.size() + changed_.size()) * of_neighbour;
}

double Area::EdgeFor(bool is_shown) const {
  return is_shown ? std::max(spec_.leave_radius, spec_.radius) : spec_.radius;
}

bool Area::IsInside(const Position& position, bool is_shown) const {
  return Sphere{viewer_.position, EdgeFor(is_shown)}.Contains(position);
}

// Centers the surroundings on the viewer, and marks as changed the entities that enter or leave.
Status Area::FindNeighbours(WorldImpl& world) {
  surroundings_ = {viewer_.position, std::max(kReach * EdgeFor(/*is_shown=*/true), kMinReach)};
  walked_at_search_ = world.walked;
  std::vector<EntityId> candidates;
  std::bitset<kMaxEntityConfigs> searched;
  for (const Archetype& archetype : world.config.archetypes) {
    if (!archetypes_[archetype.index] || searched[archetype.layer]) continue;
    searched.set(archetype.layer);
    world.OctreeOf(archetype).FindCandidates({&viewer_.position, 1}, {0, surroundings_.radius},
                                             candidates);
  }
  std::size_t found = 0;
  ForEachPlace(world.entities, candidates, [&](std::size_t i, Place place) {
    const Position position = world.PositionOf(place);
    if (!surroundings_.Contains(position) ||
        !archetypes_[world.entities.CohortAt(place).archetype->index] || ++found > kMaxNeighbours)
      return;
    // One that has been outside may have changed its pace without a word.
    const Neighbour* known = FindNeighbour(candidates[i]);
    if (known == nullptr ||
        (!known->shown && (known->position != position || place.route() != nullptr)))
      changed_.push_back(candidates[i]);
  });
  if (found > kMaxNeighbours) return TooCrowded();
  for (const Neighbour& neighbour : neighbours_) {
    if (have_all_changed_ || !surroundings_.Contains(neighbour.position))
      changed_.push_back(neighbour.id);
  }
  have_all_changed_ = false;
  return {};
}

void Area::FindEndedExtrapolations(Micros now) {
  while (!ends_.empty() && ends_.front().first <= now) {
    changed_.push_back(ends_.front().second);
    std::ranges::pop_heap(ends_, std::greater());
    ends_.pop_back();
  }
}

void Area::Schedule(Neighbour& neighbour, Micros end) {
  if (std::exchange(neighbour.end, end) == end || end == kNever) return;
  ends_.emplace_back(end, neighbour.id);
  std::ranges::push_heap(ends_, std::greater());
}

Area::Neighbour* Area::FindNeighbour(EntityId id) {
  const auto found = std::ranges::lower_bound(neighbours_, id, {}, &Neighbour::id);
  return found != neighbours_.end() && found->id == id ? &*found : nullptr;
}

void Area::VisitChanged(const WorldImpl& world, AreaUpdate& update) {
  constexpr std::size_t kPrefetchedAtOnce = 16;
  Recycle(update.rows);
  Recycle(update.left);
  SortAndDropRepeats(changed_);
  EntityReader reader(world, /*projected=*/true);
  std::vector<Neighbour> added;
  std::vector<EntityId> gone;
  for (std::size_t i = 0; i < changed_.size(); ++i) {
    if (i % kPrefetchedAtOnce == 0)
      PrefetchForVisits(
          world, std::span(changed_).subspan(i, std::min(kPrefetchedAtOnce, changed_.size() - i)));
    if (Neighbour* known = FindNeighbour(changed_[i])) {
      if (!Visit(world, reader, *known, update)) gone.push_back(known->id);
    } else if (!Visit(world, reader, added.emplace_back(Neighbour{changed_[i]}), update)) {
      added.pop_back();
    }
  }
  Recycle(changed_);
  ReplaceNeighbours(gone, added);
}

// Both lists are by id.
void Area::ReplaceNeighbours(std::span<const EntityId> gone, std::span<Neighbour> added) {
  if (!gone.empty()) {
    std::erase_if(neighbours_, [&](const Neighbour& neighbour) {
      return std::ranges::binary_search(gone, neighbour.id);
    });
  }
  const auto first_added = neighbours_.insert(neighbours_.end(), std::move_iterator(added.begin()),
                                              std::move_iterator(added.end()));
  std::ranges::inplace_merge(neighbours_, first_added, {}, &Neighbour::id);
  if (ends_.size() <= 2 * neighbours_.size()) return;
  ends_.clear();
  for (Neighbour& neighbour : neighbours_)
    Schedule(neighbour, std::exchange(neighbour.end, kNever));
}

// A visit takes a dozen cache misses, which would otherwise come one after another.
void Area::PrefetchForVisits(const WorldImpl& world, std::span<const EntityId> ids) {
  for (const EntityId id : ids) world.entities.PrefetchLocation(id);
  for (const EntityId id : ids) {
    if (!world.entities.Contains(id)) continue;
    const ConstEntity entity = world.entities[id];
    PrefetchPosition(world.entities.Find(id));
    for (Column column = 0; column < entity.archetype().column_count; ++column)
      Prefetch(entity.row()[column]);
  }
  for (const EntityId id : ids) {
    const Neighbour* neighbour = FindNeighbour(id);
    if (neighbour != nullptr && neighbour->shown) Prefetch(*neighbour->shown);
  }
}

// Returns whether it is a neighbour now.
bool Area::Visit(const WorldImpl& world, EntityReader& reader, Neighbour& neighbour,
                 AreaUpdate& update) {
  const EntityId id = neighbour.id;
  const Place place = world.entities.Find(id);
  const bool is_wanted =
      place.exists() && archetypes_[world.entities.CohortAt(place).archetype->index];
  const Route* route =
      is_wanted && !IsFrozen(world.entities.CohortAt(place)) ? place.route() : nullptr;
  neighbour.position = is_wanted ? world.PositionOf(place) : kNowhere;
  neighbour.pace = route != nullptr ? route->pace : 0;
  neighbour.error = route != nullptr ? Walker(place.position(), *route).ErrorAt(world.time) : 0;
  neighbour.visited_at = world.time;
  if (IsInside(neighbour.position, neighbour.shown != nullptr)) {
    Show(world, reader, neighbour, update);
  } else {
    if (std::exchange(neighbour.shown, nullptr)) update.left.push_back(id);
    Schedule(neighbour, kNever);
    if (!surroundings_.Contains(neighbour.position)) return false;
  }
  next_crossing_ = std::min(next_crossing_, NextCrossing(neighbour));
  return true;
}

// Adds the entity's row unless the client's still holds.
void Area::Show(const WorldImpl& world, EntityReader& reader, Neighbour& neighbour,
                AreaUpdate& update) {
  const Extrapolation& extrapolation = update.scratch;
  Extrapolate(reader, world.entities[neighbour.id], spec_, slots(), world.time, update.scratch);
  most_states_ =
      std::max(most_states_, extrapolation.effects.size() + extrapolation.thresholds.size());
  Schedule(neighbour, extrapolation.end);
  const bool has_entered = !neighbour.shown;
  if (!has_entered && neighbour.shown->Predicts(extrapolation)) return;
  if (has_entered) neighbour.shown = std::make_unique<Extrapolation>();
  *neighbour.shown = extrapolation;
  update.rows.push_back({neighbour.id, has_entered, extrapolation.position, neighbour.shown.get()});
}

}  // namespace tickwell
