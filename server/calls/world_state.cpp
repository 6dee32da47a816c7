#include "calls/world_state.h"

#include <utility>

#include "engine/create_world.h"
#include "wire/config.h"
#include "wire/values.h"

namespace tickwell::calls {

v1::ResponseHeader WorldState::Header() const {
  v1::ResponseHeader header;
  header.set_tick(world.tick);
  *header.mutable_time() = wire::ToDuration(world.time);
  header.set_sequence(sequence);
  return header;
}

void WorldState::Publish(std::vector<Event> events) {
  updates_out_of_cuts += std::erase_if(events, [&](const Event& event) {
    if (event.type == EventType::kOutOfCuts) last_out_of_cuts = event.id;
    return event.type == EventType::kOutOfCuts;
  });
  log.Append(sequence, std::move(events), world.entities.size());
}

v1::Clock ClockOf(const v1::WorldConfig& config) {
  return config.clock() == v1::CLOCK_UNSPECIFIED ? v1::CLOCK_MANUAL : config.clock();
}

Status CheckClock(v1::Clock clock) {
  if (v1::Clock_IsValid(clock)) return {};
  return InvalidArgument("clock: {} is no clock; use CLOCK_MANUAL or CLOCK_REALTIME",
                         static_cast<int>(clock));
}

Status CheckTimeScale(double scale) {
  constexpr double kLeast = 0.001;
  constexpr double kMost = 1'000'000;
  if (scale >= kLeast && scale <= kMost) return {};
  return InvalidArgument("time_scale: {} is out of range; use {} to {}, or pause the world", scale,
                         kLeast, kMost);
}

Result<WorldState> CreateWorldState(std::string name, const v1::WorldConfig& config,
                                    WorldOptions options) {
  Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(
      World world, CreateWorld(wire::ToConfig(config, problems), problems, std::move(options)));
  return WorldState{.name = std::move(name),
                    .world = std::move(world),
                    .config = config,
                    .warnings = problems.Warnings(),
                    .pace = {ClockOf(config)}};
}

}  // namespace tickwell::calls
