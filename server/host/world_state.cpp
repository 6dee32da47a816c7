#include "host/world_state.h"

#include <spdlog/spdlog.h>

#include <bit>
#include <utility>

#include "engine/limits.h"
#include "wire/values.h"

namespace tickwell::host {

v1::Clock ClockOf(const v1::WorldConfig& config) {
  return config.clock() == v1::CLOCK_UNSPECIFIED ? v1::CLOCK_MANUAL : config.clock();
}

v1::ResponseHeader WorldState::Header() const {
  v1::ResponseHeader header;
  header.set_tick(world.tick);
  *header.mutable_time() = wire::ToDuration(world.time);
  header.set_sequence(sequence);
  return header;
}

void WorldState::Publish(std::vector<Event> events) {
  std::erase_if(events, [&](const Event& event) {
    if (event.type != EventType::kOutOfCuts) return false;
    // At every doubling of the count, so that a million such entities can't flood the log.
    if (std::has_single_bit(++updates_out_of_cuts)) {
      spdlog::warn(
          "world {}: thresholds cut one update of entity {} {} times, so the rest of it is not "
          "exact; use shorter updates ({} so far)",
          name, ToNumber(event.id), kMaxCuts, updates_out_of_cuts);
    }
    return true;
  });
  log.Append(sequence, std::move(events), world.entities.size());
}

}  // namespace tickwell::host
