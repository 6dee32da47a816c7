#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "engine/processors/prepared_updates.h"
#include "engine/step.h"
#include "engine/storage/schedule.h"
#include "engine/units.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// By default its length follows the tick rate.
inline FrameSpan NextFrame(const WorldImpl& world, std::optional<Micros> delta) {
  return {world.time,
          world.time + (delta ? *delta : DurationOfFrames(world.config.tick_rate, world.tick, 1))};
}

// Does a slice of the next frame's long updates, in up to `most_bytes`. Returns whether the frame
// is now quick to run. Until that frame, or until `world.prepared` is reset, no command may come.
inline bool PrepareFrame(WorldImpl& world, std::optional<Micros> delta, std::size_t most_bytes) {
  if (!world.prepared) {
    world.prepared = std::make_unique<PreparedUpdates>(
        world.entities, NextFrame(world, delta),
        PreparedUpdates::Options{world.config.shortest_pulse_period, world.event_limit,
                                 most_bytes});
  }
  return world.prepared->Continue(world.entities);
}

}  // namespace tickwell
