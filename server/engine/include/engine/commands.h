// The changes that a world takes between frames, as plain data. Bulk data travels in columns: a
// column holds one value for all rows, or one per row. A command's rows are its `ids`, then its
// `keys`. With `skip_missing`, those that are not there are skipped and listed, and not refused.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/comparison.h"
#include "engine/units.h"

namespace tickwell {

using PositionColumns = std::array<std::vector<double>, kAxes>;

struct AttributeColumn {
  std::string attribute;
  std::vector<double> values;
};

// The same in a result.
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

struct SpawnCommand {
  std::string entity_config;
  std::uint32_t count = 1;
  PositionColumns positions;  // An empty axis is 0.
  std::vector<AttributeColumn> attributes;
  Scatter scatter;
  std::vector<std::string> keys;  // None, or one for each entity.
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
  std::vector<std::string> remove_sources;  // Their instances go, with `remove_effects`.
};

struct MoveCommand {
  std::vector<EntityId> ids;
  PositionColumns positions;  // An empty axis stays as it was.
  std::vector<std::string> keys;
  bool skip_missing = false;
};

struct Viewer {
  std::string name;
  Position position{};
  std::optional<Micros> ttl;  // In world time. By default it stays until it is removed.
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

}  // namespace tickwell
