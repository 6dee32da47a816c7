#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <variant>
#include <vector>

#include "reference/twins.h"
#include "support/property.h"

namespace tickwell::reference {
namespace {

// The model has no rewind. It is copied after each frame, and so knows nothing of the undo log.
class Timeline {
 public:
  Timeline(const WorldConfig& config, WorldOptions options, int batch)
      : config_(config), twins_(config, std::move(options)), batch_(batch) {
    models_.emplace(0, twins_.naive());
  }

  Twins& twins() { return twins_; }
  std::uint64_t tick() { return twins_.engine().tick(); }

  void PlayNewTick() {
    std::vector<Command>& inputs = inputs_[tick() + 1] = {};
    for (int i = 0; i < 3 && tick() == 0; ++i) Play(RandomSpawn(config_, batch_), inputs);
    while (inputs.empty() || !std::holds_alternative<StepCommand>(inputs.back())) {
      if (Pick(0, 20) == 0) twins_.ApplyAndRollBack(config_);
      Command command = RandomCommand(config_, twins_.naive());
      if (auto* step = std::get_if<StepCommand>(&command)) step->frames = 1;
      Play(command, inputs);
    }
    EndTick();
  }

  // Sometimes with commands after the last frame, which it must take back too.
  void RewindAtRandom() {
    const Command stray = RandomCommand(config_, twins_.naive());
    if (!std::holds_alternative<StepCommand>(stray)) twins_.Apply(stray);
    if (Pick(0, 4) == 0) twins_.SaveAndRestore(config_, {.chunk_capacity = 7});
    const auto target = static_cast<std::uint64_t>(
        Pick(static_cast<int>(*EarliestRewindTick(twins_.engine())), static_cast<int>(tick()) + 1));
    twins_.Rewind(target, models_.at(target));
    if (Pick(0, 4) > 0) twins_.CompareHashes();
    if (Pick(0, 3) == 0) twins_.CompareQuery(RandomQuery(config_), 100'000);
    if (Pick(0, 8) == 0) twins_.SaveAndRestore(config_, {});
  }

  void ReplayUntil(std::uint64_t end) {
    while (tick() < end) {
      for (const Command& command : inputs_.at(tick() + 1)) twins_.Apply(command);
      EndTick();
    }
  }

 private:
  void Play(const Command& command, std::vector<Command>& inputs) {
    twins_.Apply(inputs.emplace_back(command));
  }

  void EndTick() {
    if (Pick(0, 4) > 0) twins_.CompareHashes();
    models_.insert_or_assign(tick(), twins_.naive());
  }

  const WorldConfig& config_;
  Twins twins_;
  int batch_;
  std::map<std::uint64_t, NaiveWorld> models_;
  std::map<std::uint64_t, std::vector<Command>> inputs_;
};

void RewindAfterEveryFrame(WorldConfig config, WorldOptions options, int batch) {
  config.rewind_ticks = PickOne<std::uint32_t>({1, 3, 8});
  Timeline timeline(config, std::move(options), batch);
  for (int i = 0; i < 16; ++i) {
    timeline.PlayNewTick();
    const std::uint64_t reached = timeline.tick();
    timeline.RewindAtRandom();
    // Otherwise it goes on with other inputs.
    if (Pick(0, 4) > 0) timeline.ReplayUntil(reached);
  }
  timeline.twins().CompareHashes();
  timeline.twins().CompareEntities(/*projected=*/true);
}

TEST(RewindAgainstModel, SameBitsAndEventsAfterEveryRewindAndRerun) {
  CheckProperty(
      [] {
        RewindAfterEveryFrame(RandomConfig(Chaining::kAllowed),
                              {.chunk_capacity = PickOne<std::size_t>({0, 5, 16})}, 20);
      },
      0.4);
}

TEST(RewindAgainstModel, SameBitsWithAurasInASplitOctreeOnSeveralThreads) {
  CheckProperty(
      [] {
        RewindAfterEveryFrame(
            RandomConfig(Chaining::kAllowed, Auras::kAlways),
            {.workers = {OnThreads(3), /*min_shared_nanos=*/0}, .chunk_capacity = 16}, 120);
      },
      0.06);
}

}  // namespace
}  // namespace tickwell::reference
