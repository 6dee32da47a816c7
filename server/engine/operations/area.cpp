// Implements Area: extrapolates the values and positions of the entities near its viewers.
#include <algorithm>
#include <bitset>
#include <cmath>
#include <iterator>
#include <span>

#include "common/buffers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/area.h"
#include "engine/base/parallel.h"
#include "engine/base/prefetch.h"
#include "engine/base/sort_ids.h"
#include "engine/entity/advance.h"
#include "engine/entity/flips.h"
#include "engine/operations/lookahead.h"
#include "engine/query/entity_reader.h"
#include "engine/query/neighbourhood.h"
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

// A visit takes a dozen cache misses, which would otherwise come one after another.
void PrefetchForVisits(const WorldImpl& world, std::span<const EntityId> ids) {
  for (const EntityId id : ids) world.entities.PrefetchLocation(id);
  for (const EntityId id : ids) {
    if (!world.entities.Contains(id)) continue;
    const ConstEntity entity = world.entities[id];
    PrefetchPosition(world.entities.Find(id));
    for (Column column = 0; column < entity.archetype().column_count; ++column)
      Prefetch(entity.row()[column]);
  }
}

std::vector<const Octree*> OctreesOf(WorldImpl& world,
                                     const std::bitset<kMaxEntityConfigs>& archetypes) {
  std::vector<const Octree*> octrees;
  for (const Archetype& archetype : world.config.archetypes) {
    if (archetypes[archetype.index]) octrees.push_back(&world.OctreeOf(archetype));
  }
  SortAndDropRepeats(octrees);
  return octrees;
}

Status TooCrowded(const std::string& viewer) {
  return ResourceExhausted(
      "radius: more than the limit of {} entities stand in or around the area of {}; use a "
      "smaller one, or fewer `entity_configs`",
      Area::kMaxNeighbours, Quoted(viewer));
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
  return later.start >= start && HaveSameStates(*this, later) &&
         std::ranges::equal(lines, later.lines, [&](const Line& own, const Line& other) {
           return own.rate == other.rate &&
                  std::abs(own.value + own.rate * seconds - other.value) <= kTolerance;
         });
}

Area::Area(AreaSpec spec) : spec_(std::move(spec)) {}
Area::Area(Area&& other) noexcept = default;
Area& Area::operator=(Area&& other) noexcept = default;
Area::~Area() = default;

Status Area::Resolve(const World& world) {
  Problems problems;
  if (!spec_.is_prefix) CheckName(problems, FieldPath("viewer"), spec_.viewer);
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
  if (names != column_names_) {
    for (auto& [id, shown] : shown_) shown.row.position = kNowhere;
  }
  column_names_ = std::move(names);
  NoteChangeOfAll();
  return {};
}

void Area::NoteChange(Neighbourhood& neighbourhood, EntityId id) {
  neighbourhood.NoteChange(id);
  Activate(neighbourhood);
}

void Area::NoteChangeOfAll() {
  have_viewers_changed_ = true;
  for (const auto& [viewer, neighbourhood] : neighbourhoods_) neighbourhood->NoteChangeOfAll();
}

void Area::NoteRewind(const World& world) {
  awaits_viewer_ = true;
  // These ids will be given out again, perhaps to entities of another kind.
  for (auto& [id, shown] : shown_) shown.has_row &= id < world.impl().entities.next_id();
  NoteChangeOfAll();
}

bool Area::IsMarginUsedUp(const World& world) const {
  return std::ranges::any_of(neighbourhoods_, [&](const auto& entry) {
    return entry.second->IsMarginUsedUp(world.impl());
  });
}

Status Area::Update(World& world, AreaUpdate& update) {
  TICKWELL_RETURN_IF_ERROR(Resolve(world));
  return UpdateChanged(
      world, [](std::size_t /*bytes*/) { return Status(); }, [](auto&&... /*move*/) {}, update);
}

Status Area::UpdateChanged(World& world, const Admit& admit, const Refile& refile,
                           AreaUpdate& update) {
  WorldImpl& impl = world.impl();
  const bool follows = std::exchange(have_viewers_changed_, false) || impl.time >= first_expiry_;
  if (follows) TICKWELL_RETURN_IF_ERROR(FollowViewers(impl));
  if (std::exchange(updated_at_, impl.time) != impl.time || follows) ActivateThoseDue(impl);
  TICKWELL_RETURN_IF_ERROR(UpdateNeighbourhoods(impl, admit));
  TICKWELL_RETURN_IF_ERROR(CollectChanges(impl.time, refile));
  TICKWELL_RETURN_IF_ERROR(admit(BytesAfterVisits()));
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(impl, stale_, /*events=*/0));
  TakeCrossings(update);
  VisitStale(impl, update);
  return impl.checkpoints->status();
}

void Area::Unfile(const Refile& refile) {
  for (const auto& [viewer, neighbourhood] : neighbourhoods_) {
    neighbourhood->NoteViewer(nullptr);
    neighbourhood->Refile(refile);
  }
}

// Goes through its own viewers and the world's side by side, both by name.
Status Area::FollowViewers(const WorldImpl& world) {
  const ViewersByName& viewers = world.viewers.by_name();
  const bool lacks_viewer = !spec_.is_prefix && !viewers.contains(spec_.viewer);
  awaits_viewer_ &= lacks_viewer;
  if (lacks_viewer && !awaits_viewer_) {
    return Refusal(StatusCode::kNotFound,
                   "viewer: the world has no viewer {}, or no longer; set it with UpdateViewers",
                   Quoted(spec_.viewer));
  }
  first_expiry_ = kNever;
  auto own = neighbourhoods_.begin();
  for (auto next = viewers.lower_bound(spec_.viewer); next != viewers.end(); ++next) {
    const auto& [name, viewer] = *next;
    if (spec_.is_prefix ? !name.starts_with(spec_.viewer) : name != spec_.viewer) break;
    for (; own != neighbourhoods_.end() && own->first < name; ++own)
      own->second->NoteViewer(nullptr);
    if (own == neighbourhoods_.end() || own->first != name) {
      auto added = std::make_unique<Neighbourhood>(name, spec_);
      const std::string_view key = added->viewer();
      own = neighbourhoods_.emplace_hint(own, key, std::move(added));
    }
    (own++)->second->NoteViewer(&viewer);
    first_expiry_ = std::min(first_expiry_, viewer.expires_at);
  }
  for (; own != neighbourhoods_.end(); ++own) own->second->NoteViewer(nullptr);
  return {};
}

void Area::Activate(Neighbourhood& neighbourhood) {
  if (!std::exchange(neighbourhood.is_active, true)) active_.push_back(&neighbourhood);
}

void Area::ActivateThoseDue(const WorldImpl& world) {
  next_crossing_ = kNever;
  neighbour_count_ = 0;
  for (const auto& [viewer, own] : neighbourhoods_) {
    neighbour_count_ += own->size();
    if (own->is_gone() || own->NeedsScan(world.time) || own->NeedsSearch(world)) {
      Activate(*own);
    } else {
      next_crossing_ = std::min(next_crossing_, own->next_crossing());
    }
  }
}

Status Area::UpdateNeighbourhoods(WorldImpl& world, const Admit& admit) {
  constexpr std::size_t kNanosOfChecks = 1'000;
  constexpr std::size_t kNanosOfSearch = 20'000;
  using Function = decltype(&Neighbourhood::Search);
  Neighbourhood::Filter filter{archetypes_};
  const auto update = [&](std::span<Neighbourhood*> group, std::size_t nanos, Function function) {
    for (const Neighbourhood* own : group) neighbour_count_ -= own->size();
    RunRanges(world.workers, group.size(), group.size() * nanos,
              [&](std::size_t /*range*/, std::size_t first, std::size_t end) {
                Neighbourhood::Scratch scratch;
                for (std::size_t i = first; i < end; ++i)
                  (group[i]->*function)(world, filter, scratch);
              });
    for (const Neighbourhood* own : group) neighbour_count_ += own->size();
  };
  std::span<Neighbourhood*> to_search = std::ranges::partition(
      active_, [&](const Neighbourhood* own) { return !own->NeedsSearch(world); });
  update(std::span(active_).first(active_.size() - to_search.size()), kNanosOfChecks,
         &Neighbourhood::CheckChanged);

  // A search can add many neighbours, so only a few run between two checks of the memory.
  constexpr std::size_t kSearchesAtOnce = 32;
  if (!to_search.empty()) filter.octrees = OctreesOf(world, archetypes_);
  for (; to_search.size() > kSearchesAtOnce; to_search = to_search.subspan(kSearchesAtOnce)) {
    update(to_search.first(kSearchesAtOnce), kNanosOfSearch, &Neighbourhood::Search);
    TICKWELL_RETURN_IF_ERROR(admit(BytesAfterVisits()));
  }
  update(to_search, kNanosOfSearch, &Neighbourhood::Search);
  return {};
}

Status Area::CollectChanges(Micros now, const Refile& refile) {
  for (Neighbourhood* own : active_) {
    if (own->size() > kMaxNeighbours) return TooCrowded(own->viewer());
    own->Refile(refile);
    own->TakeStale(stale_);
    next_crossing_ = std::min(next_crossing_, own->next_crossing());
  }
  while (!ends_.empty() && ends_.front().first <= now) {
    stale_.push_back(ends_.front().second);
    std::ranges::pop_heap(ends_, std::greater());
    ends_.pop_back();
  }
  SortIds(stale_);
  return {};
}

std::size_t Area::BytesAfterVisits() const {
  constexpr std::size_t kOfViewer = 1024;
  constexpr std::size_t kOfNeighbour = 48;  // With its place in the lists of news.
  constexpr std::size_t kSpareAndOverhead = 96;
  const std::size_t of_row = sizeof(Shown) + slots().size() * sizeof(Line) +
                             most_states_ * sizeof(EffectState) + kSpareAndOverhead;
  return sizeof(Area) + neighbourhoods_.size() * kOfViewer + neighbour_count_ * kOfNeighbour +
         std::min(shown_.size() + stale_.size(), neighbour_count_) * of_row;
}

// All come in before any goes out, so that one who passes from viewer to viewer keeps its row.
void Area::TakeCrossings(AreaUpdate& update) {
  Recycle(update.viewers);
  Recycle(update.left);
  for (Neighbourhood* own : active_) {
    own->is_active = false;
    if (auto news = own->TakeCrossings()) update.viewers.push_back(*std::move(news));
  }
  Recycle(active_);
  for (const AreaUpdate::Viewer& viewer : update.viewers) {
    for (const EntityId id : viewer.entered) ++shown_[id].viewers;
  }
  for (const AreaUpdate::Viewer& viewer : update.viewers) {
    if (viewer.is_gone) neighbourhoods_.erase(viewer.name);
    for (const EntityId id : viewer.left) {
      const auto shown = shown_.find(id);
      if (--shown->second.viewers > 0) continue;
      shown_.erase(shown);
      update.left.push_back(id);
    }
  }
  std::ranges::sort(update.left);
}

void Area::Schedule(EntityId id, Shown& shown, Micros end) {
  if (std::exchange(shown.end, end) == end || end == kNever) return;
  ends_.emplace_back(end, id);
  std::ranges::push_heap(ends_, std::greater());
}

void Area::VisitStale(const WorldImpl& world, AreaUpdate& update) {
  constexpr std::size_t kPrefetchedAtOnce = 16;
  Recycle(update.rows);
  std::erase_if(stale_, [&](EntityId id) { return !shown_.contains(id); });
  EntityReader reader(world, /*projected=*/true);
  for (std::size_t i = 0; i < stale_.size(); ++i) {
    if (i % kPrefetchedAtOnce == 0)
      PrefetchForVisits(
          world, std::span(stale_).subspan(i, std::min(kPrefetchedAtOnce, stale_.size() - i)));
    Visit(world, reader, stale_[i], update);
  }
  Recycle(stale_);
  if (ends_.size() <= 2 * shown_.size()) return;
  ends_.clear();
  for (auto& [id, shown] : shown_) Schedule(id, shown, std::exchange(shown.end, kNever));
}

// Adds the entity's row unless the client's still holds.
void Area::Visit(const WorldImpl& world, EntityReader& reader, EntityId id, AreaUpdate& update) {
  Shown& shown = shown_.at(id);
  const Extrapolation& extrapolation = update.scratch;
  Extrapolate(reader, world.entities[id], spec_, slots(), world.time, update.scratch);
  most_states_ =
      std::max(most_states_, extrapolation.effects.size() + extrapolation.thresholds.size());
  Schedule(id, shown, extrapolation.end);
  const bool has_entered = !std::exchange(shown.has_row, true);
  if (!has_entered && shown.row.Predicts(extrapolation)) return;
  shown.row = extrapolation;
  update.rows.push_back({id, has_entered, extrapolation.position, &shown.row});
}

}  // namespace tickwell
