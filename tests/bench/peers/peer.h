#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "bench/contender.h"
#include "bench/peers/auras.h"
#include "bench/peers/systems.h"
#include "bench/peers/timers.h"
#include "bench/peers/walkers.h"
#include "engine/base/parallel.h"

namespace tickwell::bench {

// Runs the systems over a Storage, which has:
//
//   Storage(const Values& start, bool has_lod);
//   std::vector<Block> Blocks();  // All entities.
//   Block At(EntityId id);        // One, but for its LOD components.
//   std::size_t IndexOf(EntityId id);
//   Position& PositionOf(EntityId id);
template <typename Storage>
class Peer final : public Contender {
 public:
  Peer(const Workload& workload, const Values& start, Workers workers)
      : workload_(workload),
        workers_(std::move(workers)),
        storage_(start, workload.has_lod),
        blocks_(storage_.Blocks()),
        timers_(workload),
        walkers_(workload),
        auras_(workload) {}

  void RunFrame(const FrameInput& input) override {
    Move(input.moves);
    walkers_.Send(storage_, input.walks);
    for (std::size_t i = 0; i < input.hits.ids.size(); ++i) {
      double& health = *storage_.At(input.hits.ids[i]).health;
      health = std::max(health + input.hits.add[0].values[i], 0.0);
    }
    if (workload_.carriers == 0) timers_.Cast(input.casts, time_);
    if (workload_.carriers > 0 && time_ % kAuraInterval == 0) RunBeat();
    time_ += input.delta;
    if (workload_.has_lod) {
      RunLodFrame(input);
    } else if (workload_.has_rules) {
      counter.events += Sum([&](Block block, std::size_t) {
        walkers_.Advance(block, input.delta);
        block.stamina_bonus = auras_.BonusesOf(block);
        return Regenerate(block, input.delta, workload_.is_chained);
      });
    }
    if (workload_.pulses != Pulses::kNone) {
      RunTasks(workers_, kTasks, timers_.size(),
               [&](std::size_t task) { timers_.Pulse(storage_, time_, task, kTasks); });
    }
    counter.sum_of_reads += SumOfReads(input.reads);
    if (workload_.scans)
      counter.scanned += Sum([](const Block& block, std::size_t) { return CountWounded(block); });
  }

  Values ReadAll() override {
    Values values;
    for (std::uint64_t id = 1; id <= workload_.entities; ++id) {
      const Block entity = storage_.At(EntityId{id});
      std::size_t slot = 0;
      for (const double* value : {entity.health, entity.stamina, entity.hunger, entity.mana})
        values[slot++].push_back(*value);
      if (workload_.has_lod) values[5].push_back(storage_.PositionOf(EntityId{id})[0]);
    }
    return values;
  }

 private:
  static constexpr std::size_t kTasks = 16;

  // Adds up `system(block, task)` over all blocks.
  template <typename System>
  std::size_t Sum(const System& system) {
    std::atomic<std::size_t> total = 0;
    RunTasks(workers_, kTasks, workload_.entities, [&](std::size_t task) {
      std::size_t sum = 0;
      for (std::size_t i = task * blocks_.size() / kTasks; i < (task + 1) * blocks_.size() / kTasks;
           ++i)
        sum += system(blocks_[i], task);
      total += sum;
    });
    return total;
  }

  // It trusts that no id comes twice.
  void Move(const MoveCommand& moves) {
    constexpr std::size_t kNanosPerMove = 5;
    constexpr std::size_t kAhead = 16;
    const std::size_t count = moves.ids.size();
    const bool prefetches = workload_.movers.are_shuffled;
    RunTasks(workers_, kTasks, count * kNanosPerMove, [&](std::size_t task) {
      for (std::size_t i = task * count / kTasks; i < (task + 1) * count / kTasks; ++i) {
        if (prefetches && i + kAhead < count)
          __builtin_prefetch(&storage_.PositionOf(moves.ids[i + kAhead]));
        storage_.PositionOf(moves.ids[i]) = {moves.positions[0][i], moves.positions[1][i]};
      }
    });
  }

  double SumOfReads(std::span<const EntityId> ids) {
    constexpr std::size_t kNanosPerRead = 50;
    std::array<double, kTasks> sums{};
    RunTasks(workers_, kTasks, ids.size() * kNanosPerRead, [&](std::size_t task) {
      double sum = 0;
      for (std::size_t i = task * ids.size() / kTasks; i < (task + 1) * ids.size() / kTasks; ++i) {
        const Block entity = storage_.At(ids[i]);
        sum += (*entity.health + *entity.stamina) + (*entity.hunger + *entity.mana);
      }
      sums[task] = sum;
    });
    return std::reduce(sums.begin(), sums.end());
  }

  void RunBeat() {
    auras_.BuildGrid(storage_);
    Sum([&](const Block& block, std::size_t) {
      auras_.Check(block);
      return block.size;
    });
  }

  void RunLodFrame(const FrameInput& input) {
    const DueTable is_due = DueBetween(time_ - input.delta, time_);
    if (!input.viewers.set.empty()) grid_.Build(input.viewers.set, workload_.map_size);
    if (workload_.has_crowd) ClassifyWithLimits();
    counter.events += Sum([&](const Block& block, std::size_t) {
      if (!workload_.has_crowd) Classify(block, grid_, nullptr);
      walkers_.Advance(block, input.delta);
      return RegenerateIfDue(block, is_due, time_);
    });
  }

  void ClassifyWithLimits() {
    for (auto& found : near_) found.clear();
    Sum([&](const Block& block, std::size_t task) {
      Classify(block, grid_, &near_[task]);
      return block.size;
    });
    for (const auto& found : std::span(near_).subspan(1))
      near_[0].insert(near_[0].end(), found.begin(), found.end());
    ApplyLimits(near_[0], CrowdLimits(workload_.entities));
  }

  Workload workload_;
  Workers workers_;
  Storage storage_;
  std::vector<Block> blocks_;
  Timers timers_;
  Walkers walkers_;
  Auras auras_;
  Micros time_ = 0;
  ViewerGrid grid_;
  std::vector<std::vector<Ranked>> near_{kTasks};
};

}  // namespace tickwell::bench
