// Whole entities going into and out of a world, with every index that knows of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/base/event_list.h"
#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Overwrites the record, so that a loop can reuse its memory.
void LoadRecord(const WorldImpl& world, EntityId id, EntityRecord& record);
EntityRecord RecordOf(const WorldImpl& world, EntityId id);

// Its id and key must be free. The next frame classifies it afresh. `more_to_come` is as for
// EntityStore::Add.
void InsertEntity(WorldImpl& world, const EntityRecord& record, std::size_t more_to_come = 0);

// Makes an entity what it was, whether or not it is still there.
void RestoreEntity(WorldImpl& world, const EntityRecord& record);

void RemoveEntity(WorldImpl& world, EntityId id);
void RemoveWithFollowers(WorldImpl& world, EntityId id);
// Gives the event its position, and removes its entity.
void FinishDespawn(WorldImpl& world, Event& despawn);

enum class RaisedBy : std::uint8_t { kCall, kFrame };

// Finishes the world's events from `first` on: orders them, gives them their tick and key, and
// removes the entities that they despawn. Entity loops leave this undone, as it is not thread-safe.
inline void FinishEvents(WorldImpl& world, std::size_t first, RaisedBy raiser = RaisedBy::kCall) {
  const std::span<Event> events = std::span(world.events).subspan(first);
  SortEvents(events);
  for (Event& event : events) {
    event.tick = world.tick;
    event.by_call = raiser == RaisedBy::kCall;
    event.key = world.entities.keys().Of(event.id);
    if (event.type == EventType::kDespawned) FinishDespawn(world, event);
  }
}

// Gives the same details to the events of one entity's copy, which no world holds.
inline void FinishEventsOfCopy(std::span<Event> events, std::uint64_t tick, const Name& key,
                               const Position& position, RaisedBy raiser = RaisedBy::kCall) {
  for (Event& event : events) {
    event.tick = tick;
    event.by_call = raiser == RaisedBy::kCall;
    event.key = key;
    if (event.type == EventType::kDespawned) event.position = position;
  }
}

// Removes an entity for a command, with an event.
inline void DespawnNow(WorldImpl& world, EntityId id) {
  world.events.push_back({.type = EventType::kDespawned,
                          .id = id,
                          .entity_config = world.entities[id].archetype().name,
                          .time = world.time});
  FinishEvents(world, world.events.size() - 1);
}

}  // namespace tickwell
