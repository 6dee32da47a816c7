#include "engine/processors/lod/lod_classifier.h"

#include <algorithm>
#include <cmath>
#include <limits>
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
constexpr float kCulled = std::numeric_limits<float>::infinity();

double LengthOf(const Movement& movement) {
  return std::sqrt(SquaredDistance(movement.from, movement.to));
}

void SetRecheck(Place place, float deadline) {
  place.table->rechecks[place.index] = deadline;
  place.table->recheck_index.Note(place.index, deadline);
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
  place.table->AddRechecks();
  SetRecheck(place, kAtOnce);
  if (has_moved) place.tether().leash = 0;
}

void LodClassifier::Remove(EntityId id, const Cohort& cohort) {
  Tiers& tiers = *tiers_[cohort.archetype->index];
  tiers.pins.Set(id, std::nullopt);
  if (tiers.limits.Concerns(cohort.tier)) has_changes_ = true;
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
  for (const Task& task : tasks_)
    bytes += BytesOfBuffers(task.due.lines, task.due.rows, task.results);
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
      if (layer) layer->viewers.Build(scene.viewers, layer->culling.distance());
    }
    everyone ? Restart(scene) : FollowViewers(scene);
  }
  if (!std::exchange(has_changes_, false)) return 0;
  const std::size_t classified = ClassifyTables(scene, everyone);
  const auto first_ranked = std::ssize(changes_);
  const std::size_t classified_again = ApplyLimits(scene, everyone);
  std::ranges::sort(changes_.begin() + first_ranked, changes_.end(), {}, &Classification::id);
  std::ranges::inplace_merge(changes_, changes_.begin() + first_ranked, {}, &Classification::id);
  return classified + classified_again;
}

void LodClassifier::Restart(const Scene& scene) {
  tracking_ = NeedsOctrees() ? Tracking::kOn : Tracking::kOff;
  has_changes_ = true;
  odometer_.Reset();
  for (std::optional<Layer>& layer : layers_) {
    if (layer) layer->culling.Restart(scene.viewers);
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
    Prefetch(place.table->rechecks[place.index]);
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
    if (place.table->rechecks[place.index] == kCulled) SetRecheck(place, kAtOnce);
  });
}

// Classifies those that are due, or everyone, and returns how many that is. One that changes its
// tier goes into `changes_`, unless a population limit has yet to rank it.
std::size_t LodClassifier::ClassifyTables(const Scene& scene, bool everyone) {
  due_tables_.clear();
  for (PlaceTable* table : scene.entities.directory().tables()) {
    if (everyone ? !table->rechecks.empty() : table->recheck_index.AnyDue(odometer_.reading()))
      due_tables_.push_back(table);
  }
  const std::size_t nanos =
      (everyone ? scene.entities.size() : std::max(last_classified_, due_tables_.size())) *
      kNanosToClassify;
  tasks_.resize(std::max(tasks_.size(), CountRanges(scene.workers, nanos)));
  RunRanges(scene.workers, due_tables_.size(), nanos,
            [&](std::size_t task, std::size_t first, std::size_t end) {
              for (std::size_t i = first; i < end; ++i)
                ClassifyTable(scene, *due_tables_[i], everyone, tasks_[task]);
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

void LodClassifier::ClassifyTable(const Scene& scene, PlaceTable& table, bool everyone,
                                  Task& task) const {
  const auto classify = [&](std::size_t /*i*/, Place place) {
    const Cohort& cohort = scene.entities.CohortAt(place);
    if (!cohort.archetype->lod) return;
    const Position position = scene.entities.PositionAt(place, scene.now);
    const Classification result = ClassifyByDistance(scene, place, cohort, position);
    const bool competes = Competes(result);
    if (!competes) Schedule(scene, place, position, result);
    if (competes || result.tier != result.was) task.results.push_back(result);
    ++task.classified;
  };
  const auto first_result = std::ssize(task.results);
  if (everyone) {
    for (std::size_t i = 0; i < table.size(); ++i) classify(i, {&table, i});
  } else {
    table.recheck_index.TakeDue(odometer_.reading(), table.rechecks, task.due);
    const auto find = [&](std::size_t i) {
      const Place place{&table, task.due.rows[i]};
      Prefetch(place.location());
      Prefetch(place.tether());
      return place;
    };
    ForEachPlace(task.due.rows.size(), find, classify);
  }
  const auto results = std::span(task.results).subspan(static_cast<std::size_t>(first_result));
  if (!std::ranges::is_sorted(results, {}, &Classification::id))
    std::ranges::sort(results, {}, &Classification::id);
}

inline Classification LodClassifier::ClassifyByDistance(const Scene& scene, Place place,
                                                        const Cohort& cohort,
                                                        const Position& position) const {
  const Tiers& tiers = *tiers_[cohort.archetype->index];
  double distance2 = kInfinity;
  for (const std::size_t viewer : layers_[tiers.layer]->viewers.Near(position))
    distance2 = std::min(distance2, SquaredDistance(position, scene.viewers[viewer]));
  const std::optional<Tier> pin = tiers.pins.Of(place.id());
  return {place.id(),      distance2,
          cohort.tier,     pin.value_or(tiers.boundaries.TierAt(distance2, cohort.tier)),
          pin.has_value(), static_cast<std::uint16_t>(cohort.archetype->index)};
}

// Shares the entity's slack between its leash and the odometer.
inline void LodClassifier::Schedule(const Scene& scene, Place place, const Position& position,
                                    const Classification& entity) const {
  if (tracking_ != Tracking::kOn) return;
  const Tiers& tiers = *tiers_[entity.archetype];
  const Culling& culling = layers_[tiers.layer]->culling;
  const double room = scene.octrees[tiers.layer]->RoomOf(place, position);
  const double distance = std::sqrt(entity.distance2);
  if (entity.pinned || distance >= culling.distance()) {
    SetLeash(scene.entities, place, entity.pinned ? room : std::min(room, culling.leash()),
             scene.now);
    SetRecheck(place, kCulled);
    return;
  }
  const double slack =
      std::min(tiers.boundaries.SlackAt(distance, entity.tier), tiers.limits.SlackAt(distance)) -
      odometer_.Margin();
  const bool is_moving = place.tether().leash == 0 || place.route() != nullptr;
  const double share = std::max(slack, 0.0) * (is_moving ? 0.5 : 0.125);
  const double leash = SetLeash(scene.entities, place, std::min(share, room), scene.now);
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
    const auto find = [&](std::size_t i) { return scene.entities.Find(ranked[i].id); };
    ForEachPlace(tracking_ == Tracking::kOn ? ranked.size() : 0, find,
                 [&](std::size_t i, Place place) {
                   Schedule(scene, place, scene.entities.PositionAt(place, scene.now), ranked[i]);
                 });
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
    const Classification entity =
        ClassifyByDistance(scene, place, cohort, scene.entities.PositionAt(place, scene.now));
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
