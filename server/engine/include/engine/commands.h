// The changes that a world takes, as plain data, and the functions that make them. One that is
// refused changes nothing.
//
// Bulk data travels in columns: a column holds one value for all rows, or one per row. A command's
// rows are its `ids`, then its `keys`. With `skip_missing`, those that are not there are skipped
// and listed, and not refused.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/event.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

using PositionColumns = std::array<std::vector<double>, kAxes>;

struct AttributeColumn {
  std::string attribute;
  std::vector<double> values;
};

// One attribute's values in a result, one for each entity.
struct ValueColumn {
  Slot slot = 0;
  std::vector<double> values;
};

struct Range {
  double min = 0;
  double max = 0;
};

struct AttributeRange {
  std::string attribute;
  Range range;
};

// Values drawn evenly from ranges, the same on every machine.
struct Scatter {
  std::optional<std::uint64_t> seed;  // By default the first new id, so that batches differ.
  std::array<std::optional<Range>, kAxes> position;
  std::vector<AttributeRange> attributes;
};

// The way that some entities are to take.
struct RouteSpec {
  // An empty axis is that of the point before. Without any waypoint, the entities stop.
  std::vector<PositionColumns> waypoints;
  std::vector<double> speeds;  // A column. By default the trait's.
  bool loop = false;           // From the last waypoint back to the first.
  bool relative = false;       // To where each entity is.
};

struct SpawnCommand {
  std::string entity_config;
  std::uint32_t count = 1;
  PositionColumns positions;  // An empty axis is 0.
  std::vector<AttributeColumn> attributes;
  Scatter scatter;
  std::vector<std::string> keys;  // None, or one for each entity.
  RouteSpec walk;
};

// The ids and keys of a command that were not there.
struct Skipped {
  std::vector<EntityId> ids;
  std::vector<std::string> keys;
};

struct DespawnCommand {
  std::vector<EntityId> ids;
  std::vector<std::string> keys;
  bool skip_missing = false;
};

// A test of an attribute, or else of whether the entity has an instance of an effect.
struct AttributeTest {
  std::string attribute;
  std::optional<Comparison> test;
  std::string of;  // An attribute whose value multiplies the limit.
  std::string has_effect;
  std::string lacks_effect;
};

struct EffectApplication {
  std::string name;
  double strength = 1;
  std::optional<Micros> duration;  // By default the effect's.
};

// Takes either from an effect's instances, the oldest first.
struct EffectReduction {
  std::string name;
  std::optional<double> strength;
  std::optional<std::uint32_t> instances;
};

struct ModifyCommand {
  std::vector<EntityId> ids;
  std::vector<AttributeColumn> set;
  std::vector<AttributeColumn> add;
  std::vector<EffectApplication> apply_effects;
  std::vector<std::string> remove_effects;  // Done first.
  // Tests of the values that each write would start from. If one fails, nothing is changed.
  std::vector<AttributeTest> require;
  std::vector<std::string> return_attributes;
  std::vector<std::string> keys;
  bool skip_missing = false;
  std::string source;  // Of the instances that it applies, and in the cause of its events.
  std::vector<std::string> remove_sources;      // Their instances go, with `remove_effects`.
  std::vector<EffectReduction> reduce_effects;  // After the removals.
};

struct ModifyResult {
  std::vector<Event> events;  // Of thresholds, in the order of the entities.
  // Also lists an entity that a threshold despawned before its write.
  Skipped skipped;
  // If the command asks for values: each entity that was written, and what its write left.
  std::vector<EntityId> ids;
  std::vector<ValueColumn> values;
};

struct MoveCommand {
  std::vector<EntityId> ids;
  PositionColumns positions;  // An empty axis stays as it was.
  std::vector<std::string> keys;
  bool skip_missing = false;
};

struct WalkCommand {
  std::vector<EntityId> ids;
  RouteSpec route;
  std::vector<std::string> keys;
  bool skip_missing = false;
};

struct Viewer {
  std::string name;
  Position position{};
  std::optional<Micros> ttl;  // In world time. By default it stays until it is removed.
  // Either stands in place of `position`: the viewer is wherever that entity is, and goes with it.
  EntityId follow{};
  std::string follow_key;
};

struct UpdateViewersCommand {
  std::vector<Viewer> set;
  std::vector<std::string> remove;  // Done first. An unknown name is no error.
};

struct PinLodCommand {
  std::vector<EntityId> ids;
  std::optional<Tier> tier;  // None unpins.
  std::vector<std::string> keys;
  bool skip_missing = false;
};

struct StepCommand {
  std::optional<Micros> delta;  // Of each frame. By default it follows the tick rate.
  std::uint32_t frames = 1;
  bool with_all_events = false;  // Whether Step returns more than those of thresholds.
};

// Returns the first new id; the rest follow it. Spawning flips no threshold.
Result<EntityId> Spawn(World& world, const SpawnCommand& command);

// An id may be named twice.
Result<Skipped> Despawn(World& world, const DespawnCommand& command);

// Treats the entities in the order given.
Result<ModifyResult> Modify(World& world, const ModifyCommand& command);

// Ends the entities' routes. Tiers follow on the next frame.
Result<Skipped> Move(World& world, const MoveCommand& command);

// Brings each entity up to date, and replaces its route. Every one must have the movement trait.
// Those that a threshold despawns first are listed as skipped.
Result<Skipped> Walk(World& world, const WalkCommand& command);

// Tiers follow on the next frame.
Status UpdateViewers(World& world, const UpdateViewersCommand& command);

// Takes effect on the next frame. Every entity must have the LOD trait.
Result<Skipped> PinLod(World& world, const PinLodCommand& command);

// Runs the command's frames, and returns their threshold events, or all of their events if it asks
// for that. It is refused while a Transaction is open.
Result<std::vector<Event>> Step(World& world, const StepCommand& command);

// How long `frames` frames without a given delta last, after `tick` earlier ones. They differ by up
// to a microsecond, so that a second's worth lasts exactly a second.
Micros DurationOfFrames(std::uint32_t tick_rate, std::uint64_t tick, std::uint64_t frames);

// Takes the world back to just after the frame that made this tick, or for 0 to how it began. It
// reaches `rewind_ticks` back from the latest tick that the world has had, but not past an
// UpdateConfig. Its one event is kRewound.
Status Rewind(World& world, std::uint64_t tick);
// Nothing if it cannot be rewound at all.
std::optional<std::uint64_t> EarliestRewindTick(const World& world);

// Makes several commands one change: unless it is committed, its end takes them all back, and their
// events with them. Inside it, Step, Rewind and UpdateConfig are refused. One that is committed
// inside another becomes part of that. The World object must not be moved meanwhile.
//
//   Transaction transaction(world);
//   TICKWELL_RETURN_IF_ERROR(Modify(world, pay_mana).status());
//   TICKWELL_RETURN_IF_ERROR(Modify(world, deal_damage).status());
//   transaction.Commit();
class Transaction {
 public:
  explicit Transaction(World& world);
  ~Transaction();

  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void Commit();

 private:
  World* world_;  // Null once it is committed.
};

}  // namespace tickwell
