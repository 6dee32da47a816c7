#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/world.h"
#include "host/frame_meter.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/reply.pb.h"
#include "wire/values.h"

namespace tickwell::host {

// A world with what the server knows about it beside the simulation. Only its strand touches it.
struct WorldState {
  World world;
  v1::WorldConfig config;
  std::vector<std::string> warnings;
  v1::Clock clock = v1::CLOCK_MANUAL;
  double time_scale = 1;
  std::uint64_t sequence = 0;
  FrameMeter meter;

  v1::ResponseHeader Header() const {
    v1::ResponseHeader header;
    header.set_tick(world.tick);
    *header.mutable_time() = wire::ToDuration(world.time);
    header.set_sequence(sequence);
    return header;
  }
};

}  // namespace tickwell::host
