#include <algorithm>

#include "common/buffers.h"
#include "engine/hosting.h"
#include "engine/plans/spawn_plan.h"
#include "engine/rules/compiled_config.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// Of a key without its text, or of anything else that some entities have in a table.
constexpr std::uint64_t kBytesOfTableEntry = 256;
constexpr std::uint64_t kBytesOfPin = 64;
// It is in up to four tables, each with its name.
constexpr std::uint64_t kBytesOfViewer = 1'024;
constexpr std::uint64_t kBytesInOctree = 20;
// What an instance takes in an image beyond what it takes in the world.
constexpr std::uint64_t kExtraBytesOfSavedInstance = sizeof(SavedEffect) - sizeof(Instance);

// The most bytes that `instances` new instances take, spread over `holders` out of `entities`.
std::uint64_t BytesOfNewInstances(std::uint64_t holders, std::uint64_t instances,
                                  std::uint64_t entities) {
  const std::uint64_t groups = entities / InstanceColumn::kRowsInGroup + 1;
  return holders * InstanceList::BytesFor(1) + (instances - holders) * sizeof(Instance) +
         std::min(holders, groups) * (InstanceColumn::kBytesOfGroup + 2 * sizeof(void*));
}

// With their starting effects.
std::uint64_t BytesOfNewEntities(const Archetype* archetype, std::uint64_t count) {
  if (archetype == nullptr) return 0;
  Occupancy occupancy;
  occupancy.Count(*archetype, count);
  const std::uint64_t instances = count * archetype->starting_effects.size();
  return occupancy.bytes + (instances > 0 ? BytesOfNewInstances(count, instances, count) : 0);
}

std::uint64_t MaxInstancesOnEntity(const CompiledConfig& config) {
  std::uint64_t instances = 0;
  for (const Effect& effect : config.effects) instances += effect.max_instances;
  return std::max<std::uint64_t>(instances, 1);
}

std::uint64_t BytesOfEmptyWorld(const CompiledConfig& config) {
  std::uint64_t bytes = 64 << 10;
  for (const Effect& effect : config.effects)
    bytes +=
        sizeof(effect) + BytesOfBuffers(effect.add, effect.pulse_slots.to_clamp, effect.slots_read);
  for (const Archetype& archetype : config.archetypes) {
    bytes += (archetype.lod ? 8 << 10 : 2 << 10) + archetype.initial.size() * 16 +
             archetype.thresholds.size() * kBytesOfTableEntry;
  }
  return bytes;
}

// Of the world's keys, pins, viewers, instances and routes.
std::uint64_t BytesOfTables(const WorldImpl& world) {
  const EntityStore& entities = world.entities;
  return entities.keys().by_id().size() * kBytesOfTableEntry + entities.keys().text_bytes() +
         world.lod.CountPins() * kBytesOfPin + world.viewers.by_name().size() * kBytesOfViewer +
         entities.CountInstances().bytes + entities.directory().Count().route_bytes;
}

std::uint64_t BytesOfPast(const WorldImpl& world) {
  constexpr std::uint64_t kForEachCohort = 48;
  return world.bytes_of_past + world.undo_log.end().bytes +
         world.past.size() * (sizeof(PastTick) + world.entities.cohorts().size() * kForEachCohort);
}

// Chained rules change their entities on every tick, and a frame cannot be refused for its memory.
std::uint64_t BytesOfChainedPast(const CompiledConfig& config, const Archetype* archetype,
                                 std::uint64_t count) {
  if (archetype == nullptr || !archetype->has_chained_rules) return 0;
  return count * config.rewind_ticks *
         (UndoLog::kBytesOfRecord + archetype->column_count * sizeof(double));
}

// Of the world's entities and tables, once they are carried over to another config.
std::uint64_t BytesUnder(const CompiledConfig& config, const WorldImpl& world) {
  std::uint64_t bytes = BytesOfTables(world);
  for (const Cohort& cohort : world.entities.cohorts()) {
    if (cohort.size > 0)
      bytes += BytesOfNewEntities(config.ArchetypeNamed(cohort.archetype->name), cohort.size);
  }
  return bytes;
}

// What no image holds: room to grow into, ids that are far apart, sources, octrees and buffers.
std::uint64_t BytesOfSpareRoom(const WorldImpl& world) {
  const EntityStore& entities = world.entities;
  const Directory::Totals tables = entities.directory().Count();
  std::uint64_t bytes = tables.bytes - tables.route_bytes;
  // The figure for an entity already counts its place, and with LOD its tether and its recheck.
  for (const Cohort& cohort : entities.cohorts()) {
    const std::size_t of_lod = cohort.archetype->lod ? sizeof(Tether) + sizeof(float) : 0;
    bytes -= std::min(bytes, cohort.size * (BytesOfPlace(*cohort.archetype) + of_lod));
  }
  for (const Cohort& cohort : entities.cohorts()) {
    if (cohort.chunks.empty()) continue;
    const Columns& last = cohort.chunks.back().rows;
    bytes += (last.capacity() - last.size()) * last.column_count() * sizeof(double);
  }
  for (const Archetype& archetype : world.config.archetypes) {
    // With LOD, the figure for a row counts the octree too.
    const auto& octree = world.octrees[archetype.index];
    if (octree && !archetype.lod) bytes += octree->size() * kBytesInOctree;
  }
  for (const Strays& strays : world.strays) bytes += BytesOfBuffers(strays.places);
  return bytes + world.checkpoints->bytes() + world.sources.bytes() + BytesOfBuffers(world.events) +
         world.notices.bytes() + world.auras.bytes() +
         (world.beat_checkpoint ? world.beat_checkpoint->bytes : 0) + world.lod.BufferBytes() +
         world.regeneration.BufferBytes();
}

}  // namespace

std::uint64_t Footprint::OfWorld() const {
  return BytesOfEmptyWorld(world_.config) + BytesOfSpareRoom(world_) + BytesOfTables(world_) +
         BytesOfPast(world_) + copies_ * OccupancyOf(world_.entities).bytes +
         (copies_ - 1) * OfTablesInImage();
}

std::uint64_t Footprint::OfTablesInImage() const {
  return BytesOfTables(world_) + BytesOfPast(world_) +
         world_.entities.CountInstances().capacity * kExtraBytesOfSavedInstance;
}

std::uint64_t Footprint::OfSpawn(std::string_view entity_config, std::uint64_t count) const {
  const Archetype* archetype = world_.config.ArchetypeNamed(entity_config);
  const bool is_indexed =
      archetype != nullptr && !archetype->lod && world_.octrees[archetype->layer];
  return copies_ * (BytesOfNewEntities(archetype, count) +
                    BytesOfChainedPast(world_.config, archetype, count)) +
         (is_indexed ? count * kBytesInOctree : 0);
}

std::uint64_t Footprint::OfKey(std::string_view key) const {
  return copies_ * (kBytesOfTableEntry + key.size());
}

std::uint64_t Footprint::OfViewers(std::uint64_t count) const {
  return copies_ * count * kBytesOfViewer;
}

std::uint64_t Footprint::OfPins(std::uint64_t entities) const {
  const std::uint64_t unpinned = world_.entities.size() - world_.lod.CountPins();
  return copies_ * std::min(entities, unpinned) * kBytesOfPin;
}

std::uint64_t Footprint::OfEffects(std::uint64_t entities, std::uint64_t instances) const {
  instances = std::min(instances, entities * MaxInstancesOnEntity(world_.config));
  return copies_ * BytesOfNewInstances(entities, instances, world_.entities.size()) +
         (copies_ - 1) * instances * kExtraBytesOfSavedInstance;
}

std::uint64_t Footprint::OfRoutes(std::uint64_t count, std::uint64_t waypoints) const {
  Occupancy occupancy;
  if (waypoints <= kMaxWaypoints) occupancy.CountRoutes(count, waypoints);
  return copies_ * occupancy.bytes;
}

std::uint64_t Footprint::OfWalk(std::uint64_t count, std::uint64_t waypoints) const {
  if (waypoints == 0 || waypoints > kMaxWaypoints) return 0;
  const std::uint64_t standing =
      world_.entities.size() - world_.entities.directory().Count().routes;
  return OfRoutes(std::min(count, standing), 1) + copies_ * count * Route::BytesFor(waypoints);
}

std::uint64_t Footprint::OfImport(const World& exported) const {
  return copies_ * BytesUnder(world_.config, exported.impl()) +
         exported.entity_count() * kBytesInOctree + exported.impl().sources.bytes();
}

std::uint64_t Footprint::OfSpatialIndex(std::span<const std::string> entity_configs) const {
  std::uint64_t entities = 0;
  for (const Archetype& archetype : world_.config.archetypes) {
    if (archetype.lod || world_.octrees[archetype.index]) continue;
    if (entity_configs.empty() || std::ranges::count(entity_configs, archetype.name.text()) > 0)
      entities += world_.entities.CohortsOf(archetype).front().size;
  }
  return entities * kBytesInOctree;
}

// Unless only its tuning changes, the new world is built beside the old.
std::uint64_t Footprint::OfNewConfig(const World& empty) const {
  const CompiledConfig& config = empty.impl().config;
  std::uint64_t bytes = BytesOfEmptyWorld(config);
  for (const Cohort& cohort : world_.entities.cohorts()) {
    if (cohort.size == 0) continue;
    bytes += copies_ *
             BytesOfChainedPast(config, config.ArchetypeNamed(cohort.archetype->name), cohort.size);
  }
  bytes -= std::min(bytes, copies_ * world_.bytes_of_past);
  if (DifferOnlyInTuning(world_.config, config)) return bytes;
  const std::uint64_t before = OccupancyOf(world_.entities).bytes + BytesOfTables(world_);
  const std::uint64_t after = BytesUnder(config, world_);
  const std::uint64_t at_peak = std::max(before + after, copies_ * after);
  return bytes + at_peak - std::min(at_peak, copies_ * before);
}

// The log is compacted before it has the world's entities much over twice.
std::uint64_t Footprint::OfUndoLog(std::uint64_t more_entities) const {
  // So that a full server still takes ordinary transactions.
  constexpr std::uint64_t kNotCounted = 1'024;
  // Its vector grows by doubling.
  constexpr std::uint64_t kOfRecord = UndoLog::kBytesOfRecord + sizeof(EntityRecord) / 2;
  if (SavepointInUse(world_) == nullptr) return 0;
  const std::size_t records = world_.undo_log.end().records;
  const std::uint64_t count =
      more_entities +
      (world_.transactions.empty() ? 0 : records - world_.transactions.front().mark.records);
  if (count <= kNotCounted) return 0;
  std::uint64_t columns = 0;
  for (const Cohort& cohort : world_.entities.cohorts()) {
    if (cohort.size > 0) columns = std::max<std::uint64_t>(columns, cohort.archetype->column_count);
  }
  const std::uint64_t of_instances =
      std::min<std::uint64_t>(world_.entities.CountInstances().bytes,
                              count * InstanceList::BytesFor(MaxInstancesOnEntity(world_.config)));
  return count * (kOfRecord + columns * sizeof(double)) + of_instances;
}

}  // namespace tickwell
