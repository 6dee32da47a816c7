#include "engine/world/move_tracker.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "engine/base/pipeline.h"

namespace tickwell {
namespace {

template <typename Visit>
void ForEachBit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

Movement MoveInRow(const simd::MoveBatch& moves, std::size_t row) {
  return {{moves.from[0][row], moves.from[1][row], moves.from[2][row]},
          {moves.to[0][row], moves.to[1][row], moves.to[2][row]}};
}

}  // namespace

std::unique_ptr<MoveTracker::Batch> MoveTracker::MakeBatch(const Archetype& kind) const {
  auto batch = std::make_unique<Batch>();
  batch->kind = &kind;
  if (const auto& places = world_->places[kind.index])
    batch->leaves = batch->horizon = places->LatticeOfLeaves();
  if (const LodClassifier* classifier = world_->lod.ClassifierOf(kind)) {
    batch->horizon = classifier->schedule().horizon().lattice();
    batch->stride2 = strides_[kind.index] * strides_[kind.index];
  }
  return batch;
}

void MoveTracker::Finish() {
  for (const std::unique_ptr<Batch>& batch : batches_) {
    if (!batch || batch->size == 0) continue;
    simd::MoveBatch& moves = batch->moves;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      std::ranges::copy(std::span(moves.from[axis]).subspan(batch->size),
                        std::span(moves.to[axis]).subspan(batch->size).begin());
    }
    Flush(*batch);
  }
}

void MoveTracker::Flush(Batch& batch) {
  count_ += std::exchange(batch.size, 0);
  if (world_->entities.hash().is_kept())
    hash_change_ += simd::HashChangeOfMoves(batch.moves, batch.kind->index);
  // With LOD, the next frame then classifies everyone.
  if (!world_->places[batch.kind->index]) return;
  const Lattice& finer = batch.leaves.side() < batch.horizon.side() ? batch.leaves : batch.horizon;
  const simd::SiftedMoves sifted = simd::SiftMoves(batch.moves, finer, batch.stride2);
  batch.longest_walk2 = std::max(batch.longest_walk2, sifted.longest_walk2);
  ForEachBit(sifted.crossings, [&](std::size_t row) { NoteCrossing(batch, row); });
  ForEachBit(sifted.leaps, [&](std::size_t row) {
    const auto [from, to] = MoveInRow(batch.moves, row);
    leaps_.push_back({batch.locations[row], std::sqrt(SquaredDistance(from, to))});
  });
}

void MoveTracker::NoteCrossing(const Batch& batch, std::size_t row) {
  const auto [from, to] = MoveInRow(batch.moves, row);
  const Location location = batch.locations[row];
  if (batch.kind->lod && !batch.horizon.InOneCell(from, to))
    leaps_.push_back({location, kInfinity});
  if (batch.leaves.InOneCell(from, to)) return;
  const EntityId id = world_->entities.At(location).row().id();
  if (world_->places[batch.kind->index]->LeavesLeaf(id, from, to))
    left_leaves_.emplace_back(location, from);
}

void MoveTracker::Commit(WorldImpl& world, std::span<const MoveTracker> trackers) {
  // All leave before any comes back, since a leaf that splits goes by where its entities are now.
  for (const MoveTracker& tracker : trackers) tracker.LeaveOctrees();
  for (const MoveTracker& tracker : trackers) {
    world.entities.hash().AddTerms(tracker.hash_change_, tracker.count_);
    tracker.ReenterOctrees();
    tracker.NoteLeaps();
  }
  for (const Archetype& kind : world.config.archetypes) {
    std::optional<double> longest2;
    for (const MoveTracker& tracker : trackers) {
      if (const auto& batch = tracker.batches_[kind.index])
        longest2 = std::max(longest2.value_or(0), batch->longest_walk2);
    }
    if (kind.lod && longest2)
      world.lod.ClassifierOf(kind)->NoteChange().Advance(std::sqrt(*longest2));
  }
}

void MoveTracker::LeaveOctrees() const {
  for (const auto& [location, from] : left_leaves_) {
    const Entity entity = world_->entities.At(location);
    world_->places[entity.kind().index]->Remove(entity.row().id(), from);
  }
}

void MoveTracker::ReenterOctrees() const {
  for (const auto& [location, from] : left_leaves_) {
    const Entity entity = world_->entities.At(location);
    world_->places[entity.kind().index]->Insert(entity.row().id(), entity.row().position(),
                                                world_->entities);
  }
}

void MoveTracker::NoteLeaps() const {
  EntityStore& entities = world_->entities;
  const auto prefetch = [&](std::size_t i) {
    RecheckSchedule::PrefetchDeadline(entities.At(leaps_[i].location));
  };
  Pipeline(0, leaps_.size(), prefetch, [&](std::size_t i) {
    const Entity entity = entities.At(leaps_[i].location);
    world_->lod.ClassifierOf(entity.kind())->NoteChange().NoteLeap(entity, leaps_[i].distance);
  });
}

}  // namespace tickwell
