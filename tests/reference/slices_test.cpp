#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <variant>
#include <vector>

#include "engine/hosting.h"
#include "engine/world/world_impl.h"
#include "reference/twins.h"
#include "support/property.h"

namespace tickwell::reference {
namespace {

// Runs `attempt` in a slice that has room for only a few pulses. Returns whether it finished.
template <typename Attempt>
bool TryInTinySlice(World& world, const Attempt& attempt) {
  Checkpoints& checkpoints = *world.impl().checkpoints;
  checkpoints.BeginSlice({.now = world.time(), .cost = 3'000, .max_bytes = SIZE_MAX});
  attempt();
  const bool is_finished = checkpoints.status().ok();
  checkpoints.EndSlice(world.impl().entities);
  return is_finished;
}

auto EventsOf(const World& world) {
  std::vector<std::tuple<std::uint64_t, int, Micros, double, std::uint32_t>> events;
  for (const Event& event : world.events()) {
    events.emplace_back(ToNumber(event.id), static_cast<int>(event.type), event.time, event.value,
                        event.count);
  }
  return events;
}

// Two worlds that get the same commands. One is sliced, and often starts on work that it gives up.
class SlicedAndPlain {
 public:
  explicit SlicedAndPlain(const WorldConfig& config)
      : config_(config), plain_(config, {}), sliced_(config, {}) {}

  void PlayOne(bool spawns) {
    StartAFrameAndGiveUp();
    const Command command =
        spawns ? RandomSpawn(config_, 6) : RandomCommand(config_, plain_.naive());
    if (const auto* step = std::get_if<StepCommand>(&command)) {
      Step(step->frames > 1 ? 70 * kSecond : step->delta.value_or(kSecond));
    } else {
      if (const auto* modify = std::get_if<ModifyCommand>(&command)) Prepare(*modify);
      plain_.Apply(command);
      sliced_.Apply(command);
    }
    RC_ASSERT(StateHash(sliced_.engine()) == StateHash(plain_.engine()));
    CompareQuery();
  }

  int tries() const { return tries_; }

 private:
  template <typename Attempt>
  void Finish(const Attempt& attempt) {
    while (!TryInTinySlice(sliced_.engine(), attempt)) ++tries_;
  }

  // On a copy, unless it stays unfinished.
  void StartAFrameAndGiveUp() {
    TestWorld& world = sliced_.engine();
    TestWorld copy(Must(SavedWorld(world).Restore(config_)));
    const auto try_frame = [](World& on) {
      return TryInTinySlice(on, [&] { std::ignore = RunFrame(on, 1'000 * kSecond); });
    };
    // Twice, since a world that has just been restored has more to look at than its original.
    if (!HasCheckpoints(world) && !try_frame(copy) && !try_frame(copy))
      RC_ASSERT(!try_frame(world));
  }

  // Leaves the checkpoints that the command needs, and takes the command back.
  void Prepare(const ModifyCommand& command) {
    Finish([&] {
      const Transaction transaction(sliced_.engine());
      std::ignore = Modify(sliced_.engine(), command);
    });
  }

  void Step(Micros delta) {
    plain_.Apply(StepCommand{delta});
    Finish([&] { std::ignore = RunFrame(sliced_.engine(), delta); });
    sliced_.CopyModelOf(plain_);
    RC_ASSERT(EventsOf(sliced_.engine()) == EventsOf(plain_.engine()));
  }

  void CompareQuery() {
    QuerySpec spec = RandomQuery(config_);
    spec.projected = true;
    Page page;
    Finish([&] { page = Must(Query(sliced_.engine(), spec)); });
    const Page expected = Must(Query(plain_.engine(), spec));
    RC_ASSERT(page.ids == expected.ids);
    RC_ASSERT(page.columns.front().values == expected.columns.front().values);
  }

  const WorldConfig& config_;
  Twins plain_;
  Twins sliced_;
  int tries_ = 0;
};

TEST(Slices, ChangeNoBitAndNoEvent) {
  int tries = 0;
  CheckProperty(
      [&] {
        const WorldConfig config = RandomConfig(Chaining::kAllowed);
        SlicedAndPlain worlds(config);
        for (int i = 0; i < 40; ++i) worlds.PlayOne(/*spawns=*/i < 2);
        tries += worlds.tries();
      },
      /*share=*/0.3);
  EXPECT_GT(tries, 0);
}

}  // namespace
}  // namespace tickwell::reference
