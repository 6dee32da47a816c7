#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "calls/world_state.h"
#include "engine/hosting.h"
#include "host/area_index.h"
#include "host/change_index.h"

namespace tickwell::host {

// The subscriptions to entities' state, by id or key and by area. While there are any, the world
// records what its commands touch. Use it only on the world's strand.
struct Subscribers {
  ChangeIndex entities;
  AreaIndex areas;
  std::uint64_t config_sequence = 0;

  // To be called after each frame or call, just before the log takes its events.
  void NoteEvents(const calls::WorldState& state, std::span<const Event> events) {
    if (!events.empty() && events.front().type == EventType::kRewound) {
      entities.MarkAll(state.log.end());
      areas.NoteRewind(state.world);
      return;
    }
    entities.NoteEvents(events, state.log.end());
    areas.NoteEvents(state.world, events);
  }

  // To be called after each turn of the world, and after each new subscription.
  void NoteChanges(calls::WorldState& state) {
    auto& touched = TouchedIn(state.world);
    if (!touched) touched.emplace();
    const bool has_new_config =
        std::exchange(config_sequence, state.config_sequence) != state.config_sequence;
    if (has_new_config || touched->is_everything()) MarkAll();
    entities.NoteChanges(state.world, *touched);
    areas.NoteChanges(state, *touched);
    touched->Clear();
    if (entities.empty() && areas.empty()) touched.reset();
  }

  // For a world that has been replaced or closed.
  void MarkAll() {
    entities.MarkAll();
    areas.MarkAll();
  }
};

}  // namespace tickwell::host
