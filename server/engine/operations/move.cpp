#include "engine/move.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/lattice.h"
#include "engine/base/parallel.h"
#include "engine/base/prefetch.h"
#include "engine/plans/request_checks.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/repeats.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosPerMove = 20;
constexpr std::size_t kMostMoveTasks = 32;

// Which moves of one archetype are so small that they need nothing but their new position.
struct SmallMoves {
  Lattice lattice{1};  // They stay in one cell of this,
  double stride2 = 0;  // and their squared distance is no greater.
};

// What is left to do for some moves, since threads may not do it side by side.
struct alignas(64) Aftermath {
  std::uint64_t hash_change = 0;
  std::vector<double> longest_walks2;  // By archetype, and negative where none walked.
  std::vector<EntityId> leapers;
  std::vector<double> leaps;  // Their distances. Infinite for one that has left its cell.
  std::vector<std::pair<EntityId, Position>> left_leaves;  // With where they were.
};

// Carries out one command, whose ids are each there once.
class Mover {
 public:
  Mover(WorldImpl& world, std::span<const EntityId> ids, const PositionColumns& positions)
      : world_(world), ids_(ids), positions_(positions), small_(world.config.archetypes.size()) {}

  void Run() {
    ChooseSmallMoves();
    const std::size_t nanos = ids_.size() * kNanosPerMove;
    const std::size_t count = std::clamp<std::size_t>(
        2 * nanos / (world_.workers.least_shared_nanos + 1), 1, kMostMoveTasks);
    std::vector<Aftermath> tasks(count);
    RunTasks(world_.workers, count, nanos, [&](std::size_t i) {
      MoveSome(i * ids_.size() / count, (i + 1) * ids_.size() / count, tasks[i]);
    });
    for (const Aftermath& task : tasks)
      world_.entities.hash().AddTerms(task.hash_change, /*changes=*/ids_.size() / count);
    UpdateOctrees(tasks);
    NoteWalks(tasks);
    for (const Aftermath& task : tasks) NoteLeaps(task);
  }

 private:
  Position DestinationOf(std::size_t index, Position position) const {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (!positions_[axis].empty())
        position[axis] = WithoutNegativeZero(ValueInRow(positions_[axis], index));
    }
    return position;
  }

  // By archetype, the distances of one move in every `interval`.
  std::vector<std::vector<double>> SampleDistances(std::size_t interval) const {
    std::vector<std::vector<double>> distances(small_.size());
    for (std::size_t i = interval - 1; i < ids_.size(); i += interval) {
      if (ids_[i] == kMissing) continue;
      const ConstEntity entity = world_.entities[ids_[i]];
      const Position from = entity.row().position();
      distances[entity.kind().index].push_back(
          std::sqrt(SquaredDistance(from, DestinationOf(i, from))));
    }
    return distances;
  }

  void ChooseSmallMoves() {
    constexpr std::size_t kMostSamples = 128;
    // Odd, so that it does not fall in step with ids that take turns.
    const std::size_t interval = std::max<std::size_t>(ids_.size() / kMostSamples, 16) | 1;
    std::vector<std::vector<double>> samples = SampleDistances(interval);
    for (const Archetype& kind : world_.config.archetypes) {
      const auto& places = world_.places[kind.index];
      SmallMoves& small = small_[kind.index];
      if (places) small = {places->LatticeOfLeaves(), kInfinity};
      if (!kind.lod) continue;
      const RecheckSchedule& schedule = world_.lod.ClassifierOf(kind)->schedule();
      const double share_of_sample =
          static_cast<double>(interval) / static_cast<double>(places->size() + 1);
      // The longest walk is seldom among the samples.
      const double stride =
          1.25 * schedule.odometer().ChooseStride(samples[kind.index], share_of_sample);
      small = {Lattice(std::min(small.lattice.side(), schedule.horizon().lattice().side())),
               stride * stride};
    }
  }

  // Each entity is a cache miss in the directory and then one in its chunk, so both are looked up
  // well ahead.
  [[gnu::flatten]] void MoveSome(std::size_t first, std::size_t end, Aftermath& aftermath) const {
    constexpr std::size_t kAhead = 16;
    struct Found {
      const Cohort* cohort;
      double* place;
    };
    std::array<Found, kAhead> found{};
    aftermath.longest_walks2.assign(small_.size(), -1);
    for (std::size_t i = first; i < end + kAhead; ++i) {
      const auto [cohort, place] = std::exchange(found[i % kAhead], {});
      if (i + kAhead < end) world_.entities.PrefetchLocation(ids_[i + kAhead]);
      if (i < end && ids_[i] != kMissing) {
        const Entity entity = world_.entities[ids_[i]];
        found[i % kAhead] = {&entity.cohort, entity.row().place()};
        Prefetch(*entity.row().place());
      }
      if (cohort != nullptr) MoveOne(i - kAhead, *cohort, Row(place, 1), aftermath);
    }
  }

  void MoveOne(std::size_t index, const Cohort& cohort, Row row, Aftermath& aftermath) const {
    const EntityId id = ids_[index];
    const Archetype& kind = *cohort.kind;
    const Position from = row.position();
    const Position to = DestinationOf(index, from);
    row.set_position(to);
    if (world_.entities.hash().is_kept()) {
      aftermath.hash_change +=
          HashOfPlace(id, kind, cohort.tier, to) - HashOfPlace(id, kind, cohort.tier, from);
    }
    if (!world_.places[kind.index]) return;
    const SmallMoves& small = small_[kind.index];
    const double distance2 = SquaredDistance(from, to);
    if (distance2 <= small.stride2) {
      double& longest2 = aftermath.longest_walks2[kind.index];
      longest2 = std::max(longest2, distance2);
      if (small.lattice.InOneCell(from, to)) return;
    }
    NoteLargeMove(id, kind, {from, to}, aftermath);
  }

  [[gnu::noinline]] void NoteLargeMove(EntityId id, const Archetype& kind, const Movement& move,
                                       Aftermath& aftermath) const {
    const auto& [from, to] = move;
    const SmallMoves& small = small_[kind.index];
    const bool may_cross = !small.lattice.InOneCell(from, to);
    if (may_cross && world_.places[kind.index]->LeavesLeaf(id, from, to))
      aftermath.left_leaves.emplace_back(id, from);
    if (!kind.lod) return;
    const Lattice& cells = world_.lod.ClassifierOf(kind)->schedule().horizon().lattice();
    const bool leaves_cell = may_cross && !cells.InOneCell(from, to);
    const double distance2 = SquaredDistance(from, to);
    if (!leaves_cell && distance2 <= small.stride2) return;
    aftermath.leapers.push_back(id);
    aftermath.leaps.push_back(leaves_cell ? kInfinity : std::sqrt(distance2));
  }

  // All leave before any comes back, since a leaf that splits goes by where its entities are now.
  void UpdateOctrees(std::span<const Aftermath> tasks) {
    EntityStore& entities = world_.entities;
    for (const Aftermath& task : tasks) {
      for (const auto& [id, from] : task.left_leaves)
        world_.places[entities[id].kind().index]->Remove(id, from);
    }
    for (const Aftermath& task : tasks) {
      for (const auto& [id, from] : task.left_leaves) {
        const Entity entity = entities[id];
        world_.places[entity.kind().index]->Insert(id, entity.row().position(), entities);
      }
    }
  }

  void NoteWalks(std::span<const Aftermath> tasks) {
    for (const Archetype& kind : world_.config.archetypes) {
      double longest2 = -1;
      for (const Aftermath& task : tasks)
        longest2 = std::max(longest2, task.longest_walks2[kind.index]);
      if (kind.lod && longest2 >= 0)
        world_.lod.ClassifierOf(kind)->NoteChange().Advance(std::sqrt(longest2));
    }
  }

  void NoteLeaps(const Aftermath& task) {
    Prefetcher prefetcher(world_.entities, task.leapers, [](const Archetype& kind) {
      return Prefetcher::Cells{{*kind.recheck_column}};
    });
    for (std::size_t i = 0; i < task.leapers.size(); ++i) {
      prefetcher.Before(i);
      const Entity entity = world_.entities[task.leapers[i]];
      world_.lod.ClassifierOf(entity.kind())->NoteChange().NoteLeap(entity, task.leaps[i]);
    }
  }

  WorldImpl& world_;
  std::span<const EntityId> ids_;
  const PositionColumns& positions_;
  std::vector<SmallMoves> small_;  // By archetype.
};

}  // namespace

Result<Skipped> Move(World& world, const MoveCommand& command) {
  WorldImpl& impl = world.impl();
  Problems problems;
  CheckPositions(command.positions, command.ids.size() + command.keys.size(),
                 FieldPath("positions"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, ClaimTargets(impl, command));
  KeepLastOfRepeats(targets.ids);
  Mover(impl, targets.ids, command.positions).Run();
  return std::move(targets.skipped);
}

}  // namespace tickwell
