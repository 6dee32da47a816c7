// How much memory things take, reckoned from what they hold. No figure here is below the truth by
// much, and none depends on the allocator's state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/rules/compiled_config.h"
#include "engine/world/world_impl.h"

namespace tickwell::calls {

// Of a key without its text, or of anything else that some entities have in a table.
inline constexpr std::uint64_t kBytesOfTableEntry = 256;
inline constexpr std::uint64_t kBytesOfPin = 64;
// It is in up to three tables, each with its name.
inline constexpr std::uint64_t kBytesOfViewer = 768;

// An entity config that is not there costs nothing, as the engine will refuse it.
std::uint64_t BytesOfRows(const CompiledConfig& config, const std::string& name, std::size_t count);
// For an entity that has any. It might have them all.
std::uint64_t BytesOfEffects(const CompiledConfig& config);
std::uint64_t BytesOfEmptyWorld(const CompiledConfig& config);
// Of the world's keys, pins, viewers and effects, if it had this config.
std::uint64_t BytesOfTables(const WorldImpl& world, const CompiledConfig& config);
// Their rows and their parts of tables, which is also what a copy of them takes.
std::uint64_t BytesOfEntities(const WorldImpl& world);
// What a world holds beyond that: room to grow into, ids that are far apart, and buffers.
std::uint64_t BytesOfSlack(const WorldImpl& world);

}  // namespace tickwell::calls
