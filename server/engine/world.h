#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "engine/config/compiled_config.h"
#include "engine/event.h"
#include "engine/event_limit.h"
#include "engine/lod/lod_processor.h"
#include "engine/lod/viewers.h"
#include "engine/regeneration/regeneration_processor.h"
#include "engine/storage/entity_store.h"
#include "engine/undo_log.h"
#include "engine/units.h"
#include "engine/workers.h"

namespace tickwell {

// How a world is stored and run. None of it ever shows in a result.
struct WorldOptions {
  Workers workers;
  std::size_t chunk_capacity = 0;  // In entities. 0 fills a huge page.
};

// One simulation. This is data: the operations on it have a header each, and engine.h lists them.
// An operation that is refused changes nothing. One thread at a time may use a world.
struct World {
  World(CompiledConfig compiled, WorldOptions options)
      : config(std::move(compiled)),
        workers(std::move(options.workers)),
        chunk_capacity(options.chunk_capacity),
        entities(config.templates, options.chunk_capacity),
        lod(config.templates) {}

  CompiledConfig config;
  Workers workers;
  std::size_t chunk_capacity;

  std::uint64_t tick = 0;
  Micros time = 0;
  bool paused = false;
  EntityStore entities;
  Viewers viewers;

  // All that happened in the latest frame, Spawn, Despawn, Modify or UpdateConfig, in order.
  std::vector<Event> events;
  std::size_t event_limit = kNoEventLimit;  // For each of those.
  // While this is set, commands add the entities that they name. Whoever sets it empties it.
  std::optional<std::vector<EntityId>> touched;
  // The config before the latest UpdateConfig, which that one's events point into.
  CompiledConfig previous_config;
  std::optional<UndoLog> undo_log;  // While a Transaction is open.

  // The processors, in the order in which a frame runs them.
  LodProcessor lod;
  RegenerationProcessor regeneration;
};

}  // namespace tickwell
