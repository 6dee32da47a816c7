#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/event.h"
#include "engine/world.h"
#include "host/event_log.h"
#include "host/frame_meter.h"
#include "host/request_memory.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/reply.pb.h"

namespace tickwell::host {

struct ClockSetting {
  v1::Clock clock = v1::CLOCK_MANUAL;
  double time_scale = 1;
};

// The clock that a config asks for.
v1::Clock ClockOf(const v1::WorldConfig& config);

// A world with what the server knows about it beside the simulation. Only its strand touches it.
struct WorldState {
  std::string name;
  World world;
  v1::WorldConfig config;
  std::vector<std::string> warnings;
  ClockSetting pace;
  FrameMeter meter;

  std::uint64_t sequence = 0;
  std::uint64_t config_sequence = 0;  // Of the change that brought the config in force.
  EventLog log;
  RequestMemory requests;
  std::uint64_t updates_out_of_cuts = 0;

  v1::ResponseHeader Header() const;

  // Hands the events of the present change to the watchers.
  void Publish(std::vector<Event> events);
};

}  // namespace tickwell::host
