// Draws configs and commands through RapidCheck, so they must be called inside a property.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/engine.h"
#include "reference/naive_world.h"

namespace tickwell::reference {

using Command = std::variant<StepCommand, ModifyCommand, UpdateViewersCommand, MoveCommand,
                             SpawnCommand, PinLodCommand, DespawnCommand, WalkCommand>;

// From `low` up to, but not including, `high`.
int Pick(int low, int high);

template <typename T>
T PickOne(const std::vector<T>& choices) {
  return choices[static_cast<std::size_t>(Pick(0, static_cast<int>(choices.size())))];
}

enum class Chaining : std::uint8_t { kAllowed, kNone };

// With auras, what becomes of an entity depends on the others.
enum class Auras : std::uint8_t { kSometimes, kAlways, kNone };

WorldConfig RandomConfig(Chaining chaining, Auras auras = Auras::kSometimes);
// A small one, in which flips, pulses and ends often fall on the same microsecond.
WorldConfig RandomWholeNumberConfig();
// The config with some parts of another, so that some rules go on as before and some do not.
WorldConfig RandomEdit(WorldConfig config);
// The same with other rates, distances and limits.
WorldConfig RandomRetuning(WorldConfig config);
SpawnCommand RandomSpawn(const WorldConfig& config, int count);
// For that small config: three entities, two of which walk past the first.
SpawnCommand RandomWholeNumberSpawn();
ModifyCommand RandomModify(const WorldConfig& config, const std::vector<EntityId>& ids);
RouteSpec RandomRoute(std::size_t rows);
QuerySpec RandomQuery(const WorldConfig& config);

// A command that is valid in this world.
Command RandomCommand(const WorldConfig& config, const NaiveWorld& world);

}  // namespace tickwell::reference
