#include "engine/world/mover.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>

#include "engine/base/parallel.h"
#include "engine/base/pipeline.h"
#include "engine/base/prefetch.h"
#include "engine/world/move_tracker.h"
#include "engine/world/repeats.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToLocate = 5;
constexpr std::size_t kNanosToMove = 20;

// A command's columns, each of which has no value, one for all, or one for each.
class Destinations {
 public:
  explicit Destinations(const PositionColumns& positions) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (!positions[axis].empty()) values_[axis] = positions[axis].data();
      row_masks_[axis] = positions[axis].size() == 1 ? 0 : ~std::size_t{0};
    }
  }

  double Of(std::size_t row, std::size_t axis, double from) const {
    if (values_[axis] == nullptr) return from;
    return WithoutNegativeZero(values_[axis][row & row_masks_[axis]]);
  }
  Position Of(std::size_t row, const Position& from) const {
    return {Of(row, 0, from[0]), Of(row, 1, from[1]), Of(row, 2, from[2])};
  }

 private:
  std::array<const double*, kAxes> values_{};
  std::array<std::size_t, kAxes> row_masks_{};
};

// The distances of some of one archetype's moves.
struct Sample {
  std::vector<double> distances;
  double share_of_each = 0;  // How much of the archetype each stands for.
};

// By archetype.
std::vector<Sample> TakeSamples(WorldImpl& world, std::span<const Location> locations,
                                const Destinations& destinations) {
  constexpr std::size_t kMostSamples = 128;
  // Odd, so that it does not fall in step with ids that take turns.
  const std::size_t interval = std::max<std::size_t>(locations.size() / kMostSamples, 16) | 1;
  std::vector<Sample> samples(world.config.archetypes.size());
  for (std::size_t i = interval - 1; i < locations.size(); i += interval) {
    if (!locations[i].exists()) continue;
    const Entity entity = world.entities.At(locations[i]);
    const Position from = entity.row().position();
    samples[entity.kind().index].distances.push_back(
        std::sqrt(SquaredDistance(from, destinations.Of(i, from))));
  }
  for (const Archetype& kind : world.config.archetypes) {
    if (samples[kind.index].distances.empty()) continue;
    std::size_t size = 0;
    for (const Cohort& cohort : world.entities.CohortsOf(kind)) size += cohort.size;
    samples[kind.index].share_of_each = static_cast<double>(interval) / static_cast<double>(size);
  }
  return samples;
}

// Whether so many go so far that keeping up the octree costs more than classifying everyone.
bool IsScramble(const Sample& sample, const Odometer& odometer) {
  const auto leaps = std::ranges::count_if(
      sample.distances, [&](double distance) { return distance > odometer.LongestStride(); });
  return static_cast<double>(leaps) * sample.share_of_each > 0.4;
}

// Returns, by archetype, the longest moves that should count as walks. It gives up the octree of
// one that is scrambled. These choices change only the cost.
std::vector<double> PrepareTracking(WorldImpl& world, std::vector<Sample> samples) {
  std::vector<double> strides(samples.size());
  for (const Archetype& kind : world.config.archetypes) {
    Sample& sample = samples[kind.index];
    if (!kind.lod || sample.distances.empty()) continue;
    LodClassifier& classifier = *world.lod.ClassifierOf(kind);
    const Odometer& odometer = classifier.schedule().odometer();
    if (IsScramble(sample, odometer)) {
      classifier.NoteScramble();
      world.places[kind.index].reset();
    }
    // The longest walk is seldom among the samples.
    strides[kind.index] = 1.25 * odometer.ChooseStride(sample.distances, sample.share_of_each);
  }
  return strides;
}

[[gnu::flatten]] void MoveRange(EntityStore& entities, std::span<const Location> locations,
                                const Destinations destinations, Position* origins,
                                std::size_t first, std::size_t end, MoveTracker& tracker) {
  struct Found {
    const Cohort* cohort = nullptr;
    double* place = nullptr;
  };
  const auto find = [&](std::size_t i) {
    if (!locations[i].exists()) return Found();
    const Entity entity = entities.At(locations[i]);
    Prefetch(*entity.row().place());
    return Found{&entity.cohort, entity.row().place()};
  };
  PipelineFinds(first, end, find, [&](std::size_t i, Found found) {
    if (found.cohort == nullptr) return;
    const auto destination = [&](std::size_t axis, double from) {
      if (origins != nullptr) origins[i][axis] = from;
      return destinations.Of(i, axis, from);
    };
    tracker.Move(locations[i], *found.cohort, Row(found.place, 1), destination);
  });
  tracker.Finish();
}

}  // namespace

Movers LocateMovers(const WorldImpl& world, std::span<const EntityId> ids) {
  const EntityStore& entities = world.entities;
  std::vector<Location> locations(ids.size());
  std::atomic<bool> has_missing = false;
  std::atomic<bool> may_repeat = false;
  RunRanges(world.workers, ids.size(), ids.size() * kNanosToLocate,
            [&](std::size_t /*range*/, std::size_t first, std::size_t end) {
              const LocatedIds found =
                  entities.LocateAll(ids.subspan(first, end - first), locations.data() + first);
              if (!found.all_exist) has_missing = true;
              if (!found.ascend || (first > 0 && first < end && ids[first - 1] >= ids[first]))
                may_repeat = true;
            });
  if (may_repeat) KeepLastOfRepeats(ids, entities.next_id(), locations);
  return {std::move(locations), has_missing};
}

void MoveEntities(WorldImpl& world, const Movers& movers, const PositionColumns& positions,
                  std::vector<Position>* origins) {
  const std::span<const Location> locations = movers.locations;
  const Destinations destinations(positions);
  const std::vector<double> strides =
      PrepareTracking(world, TakeSamples(world, locations, destinations));
  if (origins != nullptr) origins->resize(locations.size());

  const std::size_t nanos = locations.size() * kNanosToMove;
  std::vector<MoveTracker> trackers;
  while (trackers.size() < CountRanges(world.workers, nanos)) trackers.emplace_back(world, strides);
  RunRanges(world.workers, locations.size(), nanos,
            [&](std::size_t range, std::size_t first, std::size_t end) {
              MoveRange(world.entities, locations, destinations,
                        origins != nullptr ? origins->data() : nullptr, first, end,
                        trackers[range]);
            });
  MoveTracker::Commit(world, trackers);
}

}  // namespace tickwell
