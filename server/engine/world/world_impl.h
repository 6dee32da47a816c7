#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/buffers.h"
#include "common/refusals.h"
#include "engine/base/event_list.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/work_budget.h"
#include "engine/hosting.h"
#include "engine/processors/aura/aura_processor.h"
#include "engine/processors/checkpoints.h"
#include "engine/processors/lod/lod_processor.h"
#include "engine/processors/lod/viewers.h"
#include "engine/processors/regeneration_processor.h"
#include "engine/rules/compiled_config.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/name_tables.h"
#include "engine/storage/octree.h"
#include "engine/world/undo_log.h"

namespace tickwell {

// How far the beats of a frame had come when its slice ran out, and the world was rolled back.
struct BeatCheckpoint {
  // It counts only for this world and frame.
  std::uint64_t hash = 0;
  Micros frame_end = 0;

  Micros next_beat = 0;
  std::vector<EntityRecord> changed;
  std::vector<EntityId> despawned;
  std::vector<Event> events;
  std::size_t bytes = 0;
};

// One thread's list of the entities that have used up their leashes.
struct alignas(64) Strays {
  std::vector<Place> places;
  DueBuffers due;
};

// What a World hides. It is plain data, for the operations to work on.
struct WorldImpl {
  WorldImpl(CompiledConfig compiled, WorldOptions options)
      : config(std::move(compiled)),
        workers(std::move(options.workers)),
        chunk_capacity(options.chunk_capacity),
        entities(config.archetypes, options.chunk_capacity),
        octrees(config.archetypes.size()),
        lod(config.archetypes) {}

  // A tier with a long interval raises its events in bursts, which grow with the world.
  void ClearEvents() { Recycle(events, 2 * entities.size()); }

  const Octree& OctreeOf(const Archetype& archetype) {
    std::optional<Octree>& tree = octrees[archetype.layer];
    if (!tree) tree.emplace(config.archetypes[archetype.layer], entities, time);
    return *tree;
  }

  Position PositionOf(Place place) const { return entities.PositionAt(place, time); }
  Position PositionOf(EntityId id) const { return PositionOf(entities.Find(id)); }

  // For entities that have come, gone or moved, or whose sides or auras may have changed.
  void NoteForAuras(std::span<const EntityId> ids) {
    if (config.aura_interval) auras.NoteChanges(ids, entities.size());
  }

  void DropCheckpoints() {
    checkpoints->Clear();
    beat_checkpoint.reset();
  }

  // Refuses `what` inside a transaction, which could not undo it.
  Status CheckNoTransaction(std::string_view what) const {
    if (transactions.empty()) return {};
    return Refusal(StatusCode::kFailedPrecondition,
                   "{} cannot be taken back; commit or end the transaction first", what);
  }

  // For an empty world that is to be given entities as of this time.
  void StartAt(Micros now) {
    time = now;
    for (Cohort& cohort : entities.cohorts()) cohort.updated_at = now;
  }
  CompiledConfig config;
  Workers workers;
  std::size_t chunk_capacity;

  std::uint64_t tick = 0;
  Micros time = 0;
  EntityStore entities;
  Viewers viewers;
  SourceTable sources;
  // By layer. Each is made when it is first needed: by Select or, with LOD, by a frame.
  std::vector<std::optional<Octree>> octrees;
  DistanceWalked walked;

  std::vector<Event> events;
  std::size_t event_limit = kNoEventLimit;  // For each frame or command.
  // While this has a value, commands record in it what they name. Whoever sets it must clear it.
  std::optional<Touched> touched;

  UndoLog undo_log;                     // Since the last tick, or else the outermost transaction.
  std::vector<Savepoint> transactions;  // Those that are open, from the outermost.
  std::deque<PastTick> past;            // That it can be rewound to. The last is the present tick.
  std::size_t bytes_of_past = 0;
  std::vector<UndoLog> spare_logs;

  // Neither is part of the world's state, so even const reads change them. See Slice.
  std::unique_ptr<Checkpoints> checkpoints = std::make_unique<Checkpoints>();
  mutable WorkBudget budget;
  std::optional<BeatCheckpoint> beat_checkpoint;

  // The processors, in the order in which a frame runs them.
  LodProcessor lod;
  AuraProcessor auras;
  RegenerationProcessor regeneration;
  // Buffers that are kept from frame to frame.
  Notices notices;
  std::vector<Strays> strays{1};
};

}  // namespace tickwell
