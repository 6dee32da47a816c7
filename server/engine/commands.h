// The changes that a world takes between frames, as plain data. Bulk data travels in columns: a
// column holds one value for all rows, or one per row.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/units.h"

namespace tickwell {

using PositionColumns = std::array<std::vector<double>, kAxes>;

struct AttributeColumn {
  std::string attribute;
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
};

struct DespawnCommand {
  std::vector<EntityId> ids;
};

struct ModifyCommand {
  std::vector<EntityId> ids;
  std::vector<AttributeColumn> set;
  std::vector<AttributeColumn> add;
};

struct MoveCommand {
  std::vector<EntityId> ids;
  PositionColumns positions;  // An empty axis stays as it was.
};

struct Viewer {
  std::string name;
  Position position{};
};

struct UpdateViewersCommand {
  std::vector<Viewer> set;
  std::vector<std::string> remove;  // Done first. An unknown name is no error.
};

struct PinLodCommand {
  std::vector<EntityId> ids;
  std::optional<Tier> tier;  // None unpins.
};

struct StepCommand {
  std::optional<Micros> delta;  // Of each frame. By default it follows the tick rate.
  std::uint32_t frames = 1;
};

}  // namespace tickwell
