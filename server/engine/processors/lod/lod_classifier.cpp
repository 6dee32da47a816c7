#include "engine/processors/lod/lod_classifier.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/base/prefetch.h"
#include "engine/base/sort_ids.h"
#include "engine/storage/leash.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToClassify = 50;
constexpr float kAtOnce = -1;
constexpr float kAtOnceAfterMove = -2;
constexpr float kCulled = std::numeric_limits<float>::infinity();

double LengthOf(const Movement& movement) {
  return std::sqrt(SquaredDistance(movement.from, movement.to));
}

void SetRecheck(Place place, float deadline) {
  place.tether().recheck = deadline;
  place.table->recheck_index.Note(place.index, deadline);
}

// These two do without branches, for tests that cannot be predicted.
bool Either(bool a, bool b) { return (static_cast<unsigned>(a) | static_cast<unsigned>(b)) != 0; }

// It makes all tests first, so that none waits for the one before.
template <typename Test>
void KeepIf(std::vector<std::uint16_t>& rows, const Test& test) {
  // Not zeroed, which would cost more than a small table.
  std::array<bool, PlaceTable::kIds> keeps;
  std::ranges::transform(rows, keeps.begin(), test);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[count] = rows[i];
    count += keeps[i] ? 1 : 0;
  }
  rows.resize(count);
}

Range ReachesOf(std::span<const Archetype> archetypes) {
  Range reaches{kInfinity, 0};
  for (const Archetype& archetype : archetypes) {
    if (!archetype.lod) continue;
    const double reach = archetype.lod->WidestReach();
    reaches = {std::min(reaches.min, reach), std::max(reaches.max, reach)};
  }
  return reaches;
}

}  // namespace

LodClassifier::LodClassifier(std::span<const Archetype> archetypes)
    : archetypes_(archetypes),
      tiers_(archetypes.size()),
      layers_(archetypes.size()),
      odometer_(ReachesOf(archetypes).max) {
  // Deadlines are floats, which would be too coarse past this.
  const auto [narrowest, widest] = ReachesOf(archetypes);
  max_reading_ = std::max(narrowest * 0x1p15, widest * 0x1p6);
  for (const Archetype& archetype : archetypes) {
    if (!archetype.lod) continue;
    tiers_[archetype.index] = {TierBoundaries(*archetype.lod), PopulationLimits(*archetype.lod),
                               archetype.layer};
    if (archetype.layer == archetype.index)
      layers_[archetype.index] = {Culling(archetype.lod->WidestReach())};
  }
}

void LodClassifier::MakeDue(Place place, bool has_moved) {
  has_changes_ = true;
  place.table->AddTethers();
  SetRecheck(place, has_moved ? kAtOnceAfterMove : kAtOnce);
}

void LodClassifier::Remove(EntityId id, const Archetype& archetype) {
  Tiers& tiers = *tiers_[archetype.index];
  tiers.pins.Set(id, std::nullopt);
  // Whatever its tier, since a beat may remove one that was about to take a limited place.
  if (tiers.limits.Concerns(Tier::kHigh)) has_changes_ = true;
}

void LodClassifier::Pin(Place place, const Archetype& archetype, std::optional<Tier> tier) {
  tiers_[archetype.index]->pins.Set(place.id(), tier);
  MakeDue(place);
}

void LodClassifier::Retune(std::span<const Archetype> archetypes) {
  const auto have_same_tiers = [](const Archetype& a, const Archetype& b) {
    return !a.lod ||
           (a.lod->enter_reach2 == b.lod->enter_reach2 &&
            a.lod->stay_reach2 == b.lod->stay_reach2 && a.lod->max_count == b.lod->max_count);
  };
  if (std::ranges::equal(std::exchange(archetypes_, archetypes), archetypes, have_same_tiers))
    return;
  LodClassifier old = std::exchange(*this, LodClassifier(archetypes));
  for (std::size_t i = 0; i < tiers_.size(); ++i) {
    if (tiers_[i]) tiers_[i]->pins = std::move(old.tiers_[i]->pins);
  }
}

std::size_t LodClassifier::BufferBytes() const {
  std::size_t bytes = BytesOfBuffers(due_tables_, tasks_, changes_, found_);
  for (const Task& task : tasks_) bytes += BytesOfBuffers(task.places, task.results);
  for (const std::optional<Tiers>& tiers : tiers_)
    bytes += tiers ? BytesOfBuffers(tiers->ranked) : 0;
  return bytes;
}

std::size_t LodClassifier::Classify(const Scene& scene) {
  Recycle(changes_);
  if (max_reading_ == kInfinity) return 0;  // No archetype has LOD.
  const bool everyone = tracking_ != Tracking::kOn || odometer_.reading() > max_reading_;
  stride_ = 0;
  if (everyone || !scene.movements.empty()) {
    for (std::optional<Layer>& layer : layers_) {
      if (layer)
        layer->viewers.Build(scene.viewers,
                             NeedsOctrees() ? layer->culling.distance() : layer->culling.reach());
    }
    everyone ? Restart(scene) : FollowViewers(scene);
  }
  if (scene.frame_length > 0)
    viewer_speed_ = std::lerp(viewer_speed_,
                              stride_ * kSecond / static_cast<double>(scene.frame_length), 0.125);
  if (!std::exchange(has_changes_, false)) return 0;
  const std::size_t classified = ClassifyTables(scene, everyone);
  return classified + ApplyLimits(scene, everyone);
}

void LodClassifier::Restart(const Scene& scene) {
  tracking_ = NeedsOctrees() ? Tracking::kOn : Tracking::kOff;
  has_changes_ = true;
  odometer_.Reset();
  for (std::optional<Layer>& layer : layers_) {
    if (layer) layer->culling.Restart(scene.viewers);
  }
  by_cohort_.clear();
  for (const Cohort& cohort : scene.entities.cohorts()) {
    const std::optional<Tiers>& tiers = tiers_[cohort.archetype->index];
    CohortFilter& filter = by_cohort_.emplace_back();
    if (!tiers) continue;
    filter.viewers = &layers_[tiers->layer]->viewers;
    const bool goes_by_distance =
        tiers->pins.by_id().empty() && !tiers->limits.Concerns(cohort.tier);
    if (goes_by_distance) filter.steady2 = tiers->boundaries.SquaredDistancesOf(cohort.tier);
  }
}

void LodClassifier::FollowViewers(const Scene& scene) {
  std::vector<double> lengths(scene.movements.size());
  std::ranges::transform(scene.movements, lengths.begin(), LengthOf);
  // A teleport rechecks all within one viewer's culling distance, and the leaves that its edge
  // cuts.
  stride_ =
      odometer_.ChooseStride(lengths, 2 / std::max(static_cast<double>(scene.viewers.size()), 1.0));
  odometer_.Advance(stride_);
  has_changes_ = true;
  for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
    if (layers_[layer]) FollowViewers(scene, layer);
  }
}

template <typename Visit>
void LodClassifier::ForEachCandidate(const Scene& scene, std::size_t layer,
                                     std::span<const Position> centers, Ring ring,
                                     const Visit& visit) {
  Recycle(found_);
  if (!centers.empty()) scene.octrees[layer]->FindCandidates(centers, ring, found_);
  const auto find = [&](std::size_t i) {
    const Place place = scene.entities.Find(found_[i]);
    Prefetch(place.tether());
    return place;
  };
  PipelineFinds(0, found_.size(), find, [&](std::size_t /*i*/, Place place) { visit(place); });
}

void LodClassifier::FollowViewers(const Scene& scene, std::size_t layer) {
  Culling& culling = layers_[layer]->culling;
  std::vector<Position> new_anchors;
  std::vector<Position> ends_of_teleports;
  for (const Movement& movement : scene.movements) {
    if (LengthOf(movement) > stride_) {
      culling.Teleport(movement);
      ends_of_teleports.insert(ends_of_teleports.end(), {movement.from, movement.to});
    } else if (culling.Step(movement)) {
      new_anchors.push_back(movement.to);
    }
  }
  std::erase(ends_of_teleports, kNowhere);
  ForEachCandidate(scene, layer, ends_of_teleports, {0, culling.distance()},
                   [](Place place) { SetRecheck(place, kAtOnce); });
  ForEachCandidate(scene, layer, new_anchors, culling.RingAfterStep(stride_), [](Place place) {
    if (place.tether().recheck == kCulled) SetRecheck(place, kAtOnce);
  });
}

// Classifies those that are due, or everyone, and returns how many that is. One that changes its
// tier goes into `changes_`, unless a population limit has yet to rank it.
std::size_t LodClassifier::ClassifyTables(const Scene& scene, bool everyone) {
  const auto is_due = [&](const PlaceTable* table) {
    return everyone ? !table->tethers.empty() : table->recheck_index.AnyDue(odometer_.reading());
  };
  due_tables_.clear();
  std::ranges::copy_if(scene.entities.directory().tables(), std::back_inserter(due_tables_),
                       is_due);
  const std::size_t nanos =
      (everyone ? scene.entities.size() : std::max(last_classified_, due_tables_.size())) *
      kNanosToClassify;
  tasks_.resize(std::max(tasks_.size(), CountRanges(scene.workers, nanos)));
  RunRanges(scene.workers, due_tables_.size(), nanos,
            [&](std::size_t task, std::size_t first, std::size_t end) {
              const auto tables = std::span(due_tables_).subspan(first, end - first);
              everyone ? ClassifyEveryone(scene, tables, tasks_[task])
                       : ClassifyThoseDue(scene, tables, tasks_[task]);
            });

  last_classified_ = 0;
  for (Task& task : tasks_) {
    for (const Classification& entity : task.results) {
      Tiers& tiers = *tiers_[entity.archetype];
      const bool is_ranked = tiers.limits.Concerns(std::min(entity.tier, entity.was));
      (is_ranked ? tiers.ranked : changes_).push_back(entity);
    }
    Recycle(task.results);
    last_classified_ += std::exchange(task.classified, 0);
  }
  return last_classified_;
}

// Lists those with LOD. If there are no deadlines to set, it leaves out most of those that keep
// their tier.
void LodClassifier::ListEveryone(const PlaceTable& table, std::vector<std::uint16_t>& rows) const {
  const auto filter_of = [&](std::size_t row) -> const CohortFilter& {
    return by_cohort_[table.locations[row].cohort];
  };
  rows.resize(table.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (tracking_ == Tracking::kOn || !table.routes.empty()) {
    KeepIf(rows, [&](std::size_t row) { return filter_of(row).viewers != nullptr; });
    return;
  }
  KeepIf(rows, [&](std::size_t row) {
    const auto& [viewers, steady2] = filter_of(row);
    return viewers != nullptr && Either(steady2.max < kInfinity,
                                        viewers->IsInReach(viewers->CellOf(table.positions[row])));
  });
  KeepIf(rows, [&](std::size_t row) {
    const auto& [viewers, steady2] = filter_of(row);
    const Position& position = table.positions[row];
    const double distance2 = viewers->LeastSquaredDistance(position, viewers->CellOf(position));
    return Either(distance2 < steady2.min, steady2.max < distance2);
  });
}

[[gnu::flatten]] void LodClassifier::ClassifyEveryone(const Scene& scene,
                                                      std::span<PlaceTable* const> tables,
                                                      Task& task) const {
  std::vector<std::uint16_t>& rows = task.due[0].rows;
  for (PlaceTable* table : tables) {
    ListEveryone(*table, rows);
    for (const std::size_t row : rows) ClassifyOne(scene, {table, row}, task);
    task.classified += rows.size();
  }
}

[[gnu::flatten]] void LodClassifier::ClassifyThoseDue(const Scene& scene,
                                                      std::span<PlaceTable* const> tables,
                                                      Task& task) const {
  const auto rechecks_of = [](const PlaceTable* table) {
    return std::views::transform(table->tethers, &Tether::recheck);
  };
  // One table ahead, so that its lines arrive during the work on the one before.
  for (std::size_t i = 0; i <= tables.size(); ++i) {
    if (i < tables.size())
      tables[i]->recheck_index.TakeAndPrefetchDueLines(odometer_.reading(), rechecks_of(tables[i]),
                                                       task.due[i % 2]);
    if (i == 0) continue;
    DueBuffers& due = task.due[(i - 1) % 2];
    tables[i - 1]->recheck_index.TakeDueRows(odometer_.reading(), rechecks_of(tables[i - 1]), due);
    for (const std::size_t row : due.rows) task.places.push_back({tables[i - 1], row});
  }
  const auto find = [&](std::size_t i) {
    Prefetch(task.places[i].location());
    return task.places[i];
  };
  ForEachPlace(task.places.size(), find,
               [&](std::size_t /*i*/, Place place) { ClassifyOne(scene, place, task); });
  task.classified += task.places.size();
  Recycle(task.places);
}

inline void LodClassifier::ClassifyOne(const Scene& scene, Place place, Task& task) const {
  const Classification result = ClassifyByDistance(scene, place);
  const bool competes = Competes(result);
  if (!competes) Schedule(scene, place, result);
  if (competes || result.tier != result.was) task.results.push_back(result);
}

inline Classification LodClassifier::ClassifyByDistance(const Scene& scene, Place place) const {
  const Cohort& cohort = scene.entities.CohortAt(place);
  const Position position = scene.entities.PositionAt(place, scene.now);
  const Tiers& tiers = *tiers_[cohort.archetype->index];
  const PointGrid& viewers = layers_[tiers.layer]->viewers;
  const double distance2 = viewers.LeastSquaredDistance(position, viewers.CellOf(position));
  const std::optional<Tier> pin = tiers.pins.Of(place.id());
  return {place.id(),      distance2,
          cohort.tier,     pin.value_or(tiers.boundaries.TierAt(distance2, cohort.tier)),
          pin.has_value(), static_cast<std::uint16_t>(cohort.archetype->index)};
}

// The fewest rechecks come of sharing by speed. That of an entity which is moved is not known. The
// leash of one that stays where it is only gets shorter, and so leaves ever more to the viewers.
inline double LodClassifier::OwnShareOf(Place place) const {
  constexpr double kLeast = 0.125;
  const Route* route = place.route();
  if (route == nullptr) return place.tether().recheck == kAtOnceAfterMove ? 0.5 : 0.0625;
  // A little more, since a leash that runs out first takes more work than a deadline.
  const double weight = 1.5 * route->pace + 1e-300;
  return std::clamp(weight / (weight + viewer_speed_), kLeast, 1 - kLeast);
}

// Shares the entity's slack between its leash and the odometer.
inline void LodClassifier::Schedule(const Scene& scene, Place place,
                                    const Classification& entity) const {
  if (tracking_ != Tracking::kOn) return;
  const Tiers& tiers = *tiers_[entity.archetype];
  const Culling& culling = layers_[tiers.layer]->culling;
  const double distance = std::sqrt(entity.distance2);
  if (entity.pinned || distance >= culling.distance()) {
    LimitLeash(scene.entities, place, entity.pinned ? kInfinity : culling.leash() * Stagger(place),
               scene.now);
    SetRecheck(place, kCulled);
    return;
  }
  const double slack =
      std::min(tiers.boundaries.SlackAt(distance, entity.tier), tiers.limits.SlackAt(distance)) -
      odometer_.Margin();
  const double share = std::max(slack, 0.0) * OwnShareOf(place);
  const double leash = LimitLeash(scene.entities, place, share, scene.now);
  SetRecheck(place, FloatBelow(odometer_.reading() + (slack - std::max(leash, 0.0))));
}

// Returns how many entities it had to classify once more.
std::size_t LodClassifier::ApplyLimits(const Scene& scene, bool has_classified_everyone) {
  std::vector<bool> needs_all(tiers_.size(), has_classified_everyone);
  for (const Archetype& archetype : archetypes_) {
    std::optional<Tiers>& tiers = tiers_[archetype.index];
    if (!tiers || !tiers->limits.Concerns(Tier::kHigh) || has_classified_everyone) continue;
    needs_all[archetype.index] =
        !tiers->limits.ApplyAtCutoffs(tiers->ranked, CountOtherMembers(scene, archetype));
  }
  std::size_t classified = 0;
  for (std::size_t layer = 0; layer < layers_.size() && !has_classified_everyone; ++layer) {
    if (layers_[layer]) classified += RankAllInReach(scene, layer, needs_all);
  }
  for (std::size_t index = 0; index < tiers_.size(); ++index) {
    if (!tiers_[index]) continue;
    std::vector<Classification>& ranked = tiers_[index]->ranked;
    if (needs_all[index]) tiers_[index]->limits.ApplyToAll(ranked, 2 * stride_);
    const auto find = [&](std::size_t i) {
      const Place place = scene.entities.Find(ranked[i].id);
      Prefetch(place.tether());
      return place;
    };
    ForEachPlace(tracking_ == Tracking::kOn ? ranked.size() : 0, find,
                 [&](std::size_t i, Place place) { Schedule(scene, place, ranked[i]); });
    std::ranges::copy_if(ranked, std::back_inserter(changes_),
                         [](const Classification& entity) { return entity.tier != entity.was; });
    Recycle(ranked);
  }
  return classified;
}

// Makes `ranked` of the layer's `chosen` archetypes list all that their limits may concern.
std::size_t LodClassifier::RankAllInReach(const Scene& scene, std::size_t layer,
                                          const std::vector<bool>& chosen) {
  std::optional<double> reach;
  Recycle(found_);
  for (std::size_t index = 0; index < tiers_.size(); ++index) {
    if (!chosen[index] || tiers_[index]->layer != layer) continue;
    reach = std::max(reach.value_or(0), tiers_[index]->limits.reach());
    for (const Classification& entity : tiers_[index]->ranked) found_.push_back(entity.id);
    tiers_[index]->ranked.clear();
  }
  if (!reach) return 0;
  scene.octrees[layer]->FindCandidates(scene.viewers, {0, *reach}, found_);
  SortIds(found_);
  ForEachPlace(scene.entities, found_, [&](std::size_t /*i*/, Place place) {
    const Cohort& cohort = scene.entities.CohortAt(place);
    if (!chosen[cohort.archetype->index]) return;
    Tiers& tiers = *tiers_[cohort.archetype->index];
    const Classification entity = ClassifyByDistance(scene, place);
    if (tiers.limits.Concerns(std::min(entity.tier, entity.was))) tiers.ranked.push_back(entity);
  });
  return found_.size();
}

// Counts each limited tier's entities that are neither being ranked nor pinned.
CountByTier LodClassifier::CountOtherMembers(const Scene& scene, const Archetype& archetype) const {
  const Tiers& tiers = *tiers_[archetype.index];
  CountByTier counts{};
  for (const Cohort& cohort : scene.entities.CohortsOf(archetype))
    counts[IndexOf(cohort.tier)] += cohort.size;
  for (const Classification& entity : tiers.ranked) {
    --counts[IndexOf(entity.was)];
    if (entity.pinned) ++counts[IndexOf(entity.tier)];
  }
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] -= tiers.pins.counts()[i];
  return counts;
}

}  // namespace tickwell
