#include "host/world_log.h"

#include <spdlog/spdlog.h>

#include <bit>
#include <string>
#include <utility>

#include "engine/limits.h"

namespace tickwell::host {

void WorldLog::Update(const calls::WorldState& state) {
  if (std::exchange(config_sequence_, state.config_sequence) < state.config_sequence) {
    spdlog::info("world {} has a new config", state.name);
    LogWarnings(state);
  }
  // At every doubling of the count, so that a million such entities can't flood the log.
  const std::uint64_t count = state.updates_out_of_cuts;
  if (std::bit_width(std::exchange(updates_out_of_cuts_, count)) < std::bit_width(count)) {
    spdlog::warn(
        "world {}: one update of entity {} reached the limit of {} cuts or {} pulses, so the rest "
        "of it is not exact; use shorter updates ({} so far)",
        state.name, ToNumber(state.last_out_of_cuts), kMaxCuts, kMaxPulses, count);
  }
  if (state.world.time == kMaxTime && !std::exchange(has_run_out_of_time_, true))
    spdlog::warn("world {} has lasted 100 years; its clock stops", state.name);
}

void LogWarnings(const calls::WorldState& state) {
  for (const std::string& warning : state.warnings)
    spdlog::warn("world {}: {}", state.name, warning);
}

}  // namespace tickwell::host
