// Small steps are what slack, culling and the cutoffs of population limits are for. The model
// knows none of them, and classifies everyone on every frame.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"
#include "support/simd_targets.h"

namespace tickwell::reference {
namespace {

class Herd {
 public:
  // All lengths are in `unit`s, around a point that is `offset` from the origin.
  Herd(double unit, double offset, WorldOptions options)
      : unit_(unit), offset_(offset), config_(MakeConfig()), twins_(config_, std::move(options)) {
    SpawnCommand spawn{.entity_config = config_.entity_configs[0].name, .count = 400};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      for (std::size_t i = 0; i < spawn.count; ++i) spawn.positions[axis].push_back(Anywhere());
    }
    twins_.Apply(spawn);
    spawn.entity_config = config_.entity_configs[1].name;
    spawn.count = 100;
    for (std::vector<double>& column : std::span(spawn.positions).first(2))
      column.resize(spawn.count);
    twins_.Apply(spawn);
    for (const char* name : {"x", "y", "z"}) viewers_.set.push_back({name, {offset_, offset_, 0}});
  }

  void RunFrame() {
    if (viewer_stride_ > 0 || Pick(0, 4) == 0) MoveViewers();
    for (int i = 0; i < commands_; ++i) MoveEntities();
    if (Pick(0, walks_one_in_) == 0) SendSomeOff();
    if (Pick(0, mass_teleports_one_in_) == 0) TeleportMany();
    if (Pick(0, 8) == 0) twins_.Apply(RandomCommand(config_, twins_.naive()));
    if (Pick(0, 20) == 0) twins_.ApplyAndRollBack(config_);
    twins_.Apply(StepCommand());
    twins_.CompareTiers();
  }

  Twins& twins() { return twins_; }

 private:
  WorldConfig MakeConfig() const {
    WorldConfig config = RandomConfig(Chaining::kNone);
    config.entity_configs.resize(2);
    const auto limit = [](int most) {
      return Pick(0, 2) > 0 ? std::optional<std::uint32_t>(Pick(0, most)) : std::nullopt;
    };
    // The second is in the first one's layer, or in one of its own.
    for (double scale = unit_; EntityConfig & entity : config.entity_configs) {
      // Only tiers are compared here, and the model is slow to flip thresholds.
      entity.thresholds.clear();
      entity.effects.clear();
      entity.movement = {30 * stride_ * unit_};
      entity.simulation_lod = {
          .variable_ticking = Pick(0, 2) == 0,
          .hysteresis = PickOne<double>({0, 0.1}),
          .high = {25 * scale, {}, limit(30)},
          .medium = {50 * scale, {}, limit(100)},
          .low = {80 * scale, {}, limit(250)},
          .off = {.policy = PickOne<OffPolicy>({OffPolicy::kTick, OffPolicy::kFreeze})}};
      scale *= PickOne<double>({1, 0.5, 0.1});
    }
    return config;
  }

  // From -1 to 1, in steps that make ties. RapidCheck would be slow to draw so many.
  double Fraction() { return static_cast<double>(random_() % 129) / 64 - 1; }
  double Anywhere() { return offset_ + Fraction() * extent_ * unit_; }

  // Each keeps to its heading, so that it meets entities from beyond its culling distance.
  void MoveViewers() {
    for (std::size_t i = 0; i < viewers_.set.size(); ++i) {
      Position& position = viewers_.set[i].position;
      position[i % 2] += viewer_stride_ * unit_ * (i < 2 ? 1 : -0.5);
      if (Pick(0, 60) == 0) position = {Anywhere(), Anywhere(), 0};
    }
    twins_.Apply(viewers_);
  }

  // They drift one way too. A few teleport, or come twice.
  void MoveEntities() {
    MoveCommand move;
    for (const auto& [id, entity] : twins_.naive().entities()) {
      if (random_() % movers_one_in_ == 0) move.ids.push_back(id);
    }
    if (move.ids.empty()) return;
    if (Pick(0, 3) == 0) move.ids.push_back(PickOne(move.ids));
    if (Pick(0, 3) == 0) std::ranges::shuffle(move.ids, random_);
    for (const EntityId id : move.ids) {
      const Position from = twins_.naive().entities().at(id).PositionAt(twins_.naive().time());
      move.positions[0].push_back(from[0] - stride_ * unit_);
      move.positions[1].push_back(random_() % 200 == 0 ? Anywhere()
                                                       : from[1] + Fraction() * stride_ * unit_);
    }
    twins_.Apply(move);
    // Reading it keeps the hash up, and the model's takes long.
    StateHash(twins_.engine());
  }

  // On patrols, some of which stay within a leash, or on errands.
  void SendSomeOff() {
    WalkCommand walk{.route = {.loop = Pick(0, 2) == 0, .relative = true}};
    for (const auto& [id, entity] : twins_.naive().entities()) {
      if (random_() % 3 == 0) walk.ids.push_back(id);
    }
    if (walk.ids.empty()) return;
    const double size = PickOne<double>({1, 10, 200}) * unit_;
    for (PositionColumns& point : walk.route.waypoints = std::vector<PositionColumns>(3)) {
      for (std::size_t i = 0; i < 2 * walk.ids.size(); ++i)
        point[i % 2].push_back(Fraction() * size);
    }
    twins_.Apply(walk);
    twins_.Apply(UpdateViewersCommand{.set = {{.name = "follower", .follow = PickOne(walk.ids)}}});
  }

  // The engine stops keeping track, and sometimes a selection brings its octree back.
  void TeleportMany() {
    MoveCommand move;
    for (const auto& [id, entity] : twins_.naive().entities()) {
      move.ids.push_back(id);
      move.positions[0].push_back(Anywhere());
    }
    twins_.Apply(move);
    if (Pick(0, 3) == 0)
      twins_.engine().impl().OctreeOf(twins_.engine().impl().config.archetypes[0]);
    if (Pick(0, 2) == 0) MoveEntities();
  }

  std::mt19937 random_{static_cast<std::uint32_t>(Pick(0, 1'000'000))};
  double unit_;
  double offset_;
  double extent_ = PickOne<double>({60, 200});
  double viewer_stride_ = PickOne<double>({0, 0.25, 3});
  double stride_ = PickOne<double>({0.1, 1, 3});
  std::uint32_t movers_one_in_ = PickOne<std::uint32_t>({1, 1, 6, 50});
  int mass_teleports_one_in_ = PickOne<int>({3, 20, 1'000});
  int walks_one_in_ = PickOne<int>({4, 20, 1'000});
  int commands_ = Pick(0, 3);
  WorldConfig config_;
  Twins twins_;
  UpdateViewersCommand viewers_;
};

void WalkHerd(double unit, double offset, WorldOptions options) {
  Herd herd(unit, offset, std::move(options));
  herd.twins().CompareHashes();
  for (int frame = 0; frame < 40; ++frame) herd.RunFrame();
  herd.twins().CompareHashes();
}

using HerdOnEveryTarget = OnEverySimdTarget;
INSTANTIATE_TEST_SUITE_P(, HerdOnEveryTarget, HerdOnEveryTarget::Targets(),
                         HerdOnEveryTarget::Name);

TEST_P(HerdOnEveryTarget, SameTiersAndHash) {
  CheckProperty([] { WalkHerd(1, 0, {}); }, 0.05);
}

TEST(HerdAgainstModel, SameTiersWhileEveryoneWalks) {
  CheckProperty([] { WalkHerd(1, 0, {.chunk_capacity = PickOne<std::size_t>({0, 40})}); }, 0.4);
}

TEST(HerdAgainstModel, SameTiersOnSeveralThreads) {
  CheckProperty(
      [] {
        WalkHerd(1, 0, {.workers = {OnThreads(3), /*min_shared_nanos=*/0}, .chunk_capacity = 40});
      },
      0.06);
}

// Squares underflow, sums round, and floats run out of range.
TEST(HerdAgainstModel, SameTiersAtTheEndsOfTheNumbers) {
  CheckProperty(
      [] {
        const double unit = PickOne<double>({1e-162, 1e-30, 0.1, 1e36});
        WalkHerd(unit, unit < 1 ? unit * PickOne<double>({0, 1e15, -3e16}) : 0, {});
      },
      0.16);
}

}  // namespace
}  // namespace tickwell::reference
