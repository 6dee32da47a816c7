// The benchmark's world, and what happens in it on each frame.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/plans/spawn_plan.h"
#include "engine/types.h"

namespace tickwell::bench {

enum class Pulses : std::uint8_t {
  kNone,
  // A tenth of the entities each hold three instances that take Health every 1, 2 and 3 s, and
  // casts refresh them.
  kCombat,
  // Each entity turns Stamina into Mana every 10 to 60 s, and half have none to turn.
  kFactory,
};

enum class Walking : std::uint8_t {
  kNone,
  // All walk loops of four waypoints, each within 50 m along an axis of where they started.
  kPatrol,
  // Each gets a new destination every 10 s, within 20 m along an axis. About half get there.
  kErrands,
};

// Who moves on each frame: one at random from each group of so many ids.
struct Movers {
  std::uint32_t one_in = 100;
  double step = 5;  // The most along each axis.
  bool are_shuffled = true;
};

struct Workload {
  const char* name = "";
  bool crosses_threshold = true;
  bool is_chained = false;
  bool has_lod = false;
  bool has_crowd = false;  // Population limits, and entities that move.
  Movers movers;
  bool is_live = false;
  bool scans = false;
  bool has_rules = true;
  Pulses pulses = Pulses::kNone;
  Walking walking = Walking::kNone;
  std::uint32_t walkers_one_in = 1;  // They have the first ids.
  // They have the last ids. Their aura takes Stamina from those within kAuraRadius.
  std::uint32_t carriers = 0;

  std::uint32_t entities = 1'000'000;
  std::size_t viewers = 64;
  std::uint32_t entity_configs = 1;  // They are all alike, and share the entities.
  double map_size = 20'000;

  std::uint32_t walkers() const {
    return walking != Walking::kNone ? entities / walkers_one_in : 0;
  }
};

inline constexpr Workload kIdle{.name = "idle", .crosses_threshold = false};
inline constexpr Workload kSteady{.name = "steady"};
inline constexpr Workload kLod{.name = "lod", .has_lod = true};
inline constexpr Workload kCrowd{.name = "crowd", .has_lod = true, .has_crowd = true};
inline constexpr Workload kLive{.name = "live", .is_live = true};
inline constexpr Workload kScan{.name = "scan", .scans = true};
inline constexpr Workload kChained{.name = "chained", .is_chained = true};
inline constexpr Workload kCombat{.name = "combat", .pulses = Pulses::kCombat};
inline constexpr Workload kCombatAlone{
    .name = "combat_alone", .has_rules = false, .pulses = Pulses::kCombat};
inline constexpr Workload kFactory{
    .name = "factory", .has_rules = false, .pulses = Pulses::kFactory};

inline constexpr Workload kPatrol{
    .name = "patrol", .has_lod = true, .walking = Walking::kPatrol, .viewers = 200};
inline constexpr Workload kErrands{
    .name = "errands", .has_lod = true, .walking = Walking::kErrands, .viewers = 200};
inline constexpr double kPace = 1.5;

inline constexpr Workload kCamps{
    .name = "camps", .walking = Walking::kPatrol, .walkers_one_in = 10, .carriers = 10'000};
// So close together that a third are in some aura.
inline constexpr Workload kBattle{.name = "battle",
                                  .walking = Walking::kPatrol,
                                  .carriers = 5'000,
                                  .entities = 100'000,
                                  .map_size = 2'000};
inline constexpr double kAuraRadius = 10;
inline constexpr double kAuraBonus = -8;
inline constexpr Micros kAuraInterval = 100'000;

// A crowd that is moved a little at a time.
constexpr Workload Herd(const char* name, std::uint32_t one_in, bool are_shuffled) {
  return {.name = name, .has_lod = true, .has_crowd = true, .movers = {one_in, 0.2, are_shuffled}};
}

inline constexpr Workload kHerd = Herd("herd_all", 1, false);
inline constexpr std::array kHerds = {Herd("herd_hundredth", 100, false),
                                      Herd("herd_hundredth_shuffled", 100, true),
                                      Herd("herd_sixth", 6, false),
                                      Herd("herd_sixth_shuffled", 6, true),
                                      kHerd,
                                      Herd("herd_all_shuffled", 1, true)};
// The worst case: everyone jumps across tiers on every frame.
inline constexpr Workload kTeleport{
    .name = "teleport", .has_lod = true, .has_crowd = true, .movers = {1, 500, true}};

inline constexpr std::size_t kCombatEffects = 3;
inline constexpr std::size_t kFactoryEffects = 6;
inline constexpr std::size_t kEntitiesToAFighter = 10;
inline constexpr Micros kCastDuration = 3'600 * kSecond;

constexpr Micros PeriodOf(Pulses pulses, std::size_t effect) {
  return static_cast<Micros>(effect + 1) * (pulses == Pulses::kCombat ? 1 : 10) * kSecond;
}

inline constexpr std::uint32_t kTickRate = 30;
inline constexpr std::array<double, 3> kDistances = {50, 200, 800};
inline constexpr double kHysteresis = 0.1;
inline constexpr std::array<Micros, 4> kIntervals = {0, 250'000, 1'000'000, 5'000'000};

// Of High and Medium in a crowd: about half of those in reach.
inline std::array<std::uint32_t, 2> CrowdLimits(std::uint32_t entities) {
  return {entities / 2'000, entities / 100};
}

// As a world file, with its entities.
std::string WorldText(const Workload& workload);

// What the game sends before one frame. It is made outside the timing.
struct FrameInput {
  Micros delta = 0;
  UpdateViewersCommand viewers;
  MoveCommand moves;
  WalkCommand walks;
  ModifyCommand hits;  // It adds to Health.
  std::vector<EntityId> reads;
  std::vector<ModifyCommand> casts;  // One for each effect.
};

// Health, Stamina, Hunger, Mana and Power, and then x and y, by id.
using Values = std::array<std::vector<double>, 7>;

class Script {
 public:
  Script(const Workload& workload, const Values& start);

  // These come before the timing. They classify everyone, and start the pulses at random times. For
  // walkers with LOD most last a second each, so that their leashes no longer run out in step.
  std::size_t warm_up_frames() const {
    if (workload_.carriers > 0) return 10 * kTickRate;
    return workload_.walking != Walking::kNone ? kSecondsOfWalking + 10
                                               : std::max<std::size_t>(first_casts_.size(), 1);
  }
  std::size_t moves_in_frame() const {
    return workload_.has_crowd ? workload_.entities / workload_.movers.one_in : 0;
  }
  FrameInput NextFrame();

 private:
  static constexpr std::size_t kSecondsOfWalking = 60;

  double Draw() { return fractions_[draws_++]; }
  std::vector<EntityId> SomeAtRandom(std::uint32_t one_in, bool are_shuffled = true);
  void AddViewers(FrameInput& input) const;
  void AddMoves(FrameInput& input);
  void AddWalks(std::uint64_t first_tick, FrameInput& input);
  void PlanFirstCasts();
  void AddCasts(FrameInput& input);

  Workload workload_;
  std::uint64_t tick_ = 0;
  RandomColumn fractions_{1, 0, {0, 1}};
  std::uint64_t draws_ = 0;
  std::array<std::vector<double>, 2> places_;
  std::vector<std::vector<std::vector<EntityId>>> first_casts_;  // By frame and effect.
};

}  // namespace tickwell::bench
