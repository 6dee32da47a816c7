#include "calls/footprint.h"

#include <algorithm>
#include <bit>

#include "engine/base/buffers.h"
#include "engine/plans/spawn_plan.h"

namespace tickwell::calls {

std::uint64_t BytesOfRows(const CompiledConfig& config, const std::string& name,
                          std::size_t count) {
  const auto kind = std::ranges::find(config.archetypes, name, &Archetype::name);
  Population population;
  if (kind != config.archetypes.end()) population.Count(*kind, count);
  return population.bytes;
}

// Their list grows by doubling.
std::uint64_t BytesOfEffects(const CompiledConfig& config) {
  return kBytesOfTableEntry + std::bit_ceil(config.effects.size()) * sizeof(ActiveEffect);
}

std::uint64_t BytesOfEmptyWorld(const CompiledConfig& config) {
  std::uint64_t bytes = 64 << 10;
  for (const Archetype& kind : config.archetypes) {
    bytes += (kind.lod ? 8 << 10 : 2 << 10) + kind.initial.size() * 16 +
             kind.thresholds.size() * kBytesOfTableEntry;
  }
  return bytes;
}

std::uint64_t BytesOfTables(const WorldImpl& world, const CompiledConfig& config) {
  const EntityStore& entities = world.entities;
  return entities.keys().by_id().size() * kBytesOfTableEntry + entities.keys().text_bytes() +
         world.lod.CountPins() * kBytesOfPin + world.viewers.by_name().size() * kBytesOfViewer +
         entities.effects().by_id().size() * BytesOfEffects(config);
}

std::uint64_t BytesOfEntities(const WorldImpl& world) {
  return CountPopulation(world.entities).bytes + BytesOfTables(world, world.config);
}

std::uint64_t BytesOfSlack(const WorldImpl& world) {
  const EntityStore& entities = world.entities;
  // The figure for a row already counts one entry of the directory.
  std::uint64_t bytes = entities.directory_bytes() -
                        std::min(entities.directory_bytes(), entities.size() * sizeof(Location));
  for (const Cohort& cohort : entities.cohorts()) {
    if (cohort.chunks.empty()) continue;
    const Columns& last = cohort.chunks.back().rows;
    bytes += (last.capacity() - last.size()) * last.column_count() * sizeof(double);
  }
  return bytes + BytesOfBuffers(world.events) + world.lod.BufferBytes() +
         world.regeneration.BufferBytes();
}

}  // namespace tickwell::calls
