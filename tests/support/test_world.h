#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/hosting.h"
#include "support/status_matchers.h"
#include "support/threads.h"

namespace tickwell {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

constexpr Micros Us(std::chrono::microseconds time) { return time.count(); }

inline constexpr EntityId kFirst{1};
inline constexpr EntityId kSecondId{2};

// Health starts at 50 and Hunger at 100, both within 0..100. Pool (0) and Power (8) are unbounded.
// The one entity config, `unit`, runs `rules`.
WorldConfig ConfigWith(std::vector<RuleConfig> rules);

// The same, with variable ticking: High within 10 on every frame, Medium within 20 every 0.5 s, Low
// within 30 every second, and Off every 2 s.
WorldConfig LodConfigWith(std::vector<RuleConfig> rules);

// Pool gains 1 a second, with variable ticking, so it shows how far an entity has been updated.
inline WorldConfig PoolLodConfig() {
  return LodConfigWith({{.target = "Pool", .constant_rate = 1}});
}

// Pool goes from 0 to 1 and back for ever, so a threshold cuts it every second.
WorldConfig SwingingConfig();

// All that is wrong with a config, warnings included.
Problems ProblemsOf(const WorldConfig& config);

inline EntityConfig& UnitOf(WorldConfig& config) { return config.entity_configs.front(); }
inline SimulationLodTrait& LodOf(WorldConfig& config) { return *UnitOf(config).simulation_lod; }

// A world, and shorthand for what tests do to it. Any refusal ends the test.
struct TestWorld : World {
  explicit TestWorld(const WorldConfig& world_config, WorldOptions options = {});
  explicit TestWorld(World world) : World(std::move(world)) {}

  EntityId SpawnAt(double x, std::uint32_t count = 1);
  void MoveTo(EntityId id, double x);
  void PlaceViewer(double x, const std::string& name = "viewer");
  std::vector<Event> Advance(std::chrono::microseconds delta, std::uint32_t frames = 1);
  FrameStats Frame(std::chrono::microseconds delta);
  std::vector<Event> Set(EntityId id, const std::string& attribute, double value);
  std::vector<Event> Add(EntityId id, const std::string& attribute, double amount);
  std::vector<Event> Apply(const EffectApplication& effect, EntityId id = kFirst);

  EntityInfo Get(EntityId id = kFirst, bool projected = false) const;
  double Value(const std::string& attribute, EntityId id = kFirst, bool projected = false) const;
  std::vector<Tier> Tiers() const;
};

// What a snapshot of a world holds.
struct SavedWorld {
  explicit SavedWorld(World& world);

  Result<World> Restore(const WorldConfig& config, WorldOptions options = {}) const;

  SavedHead head;
  std::vector<SavedEntities> blocks;
  std::vector<SavedTick> ticks;
};

}  // namespace tickwell
