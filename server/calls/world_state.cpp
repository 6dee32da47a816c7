#include "calls/world_state.h"

#include <algorithm>
#include <utility>

#include "common/refusals.h"
#include "engine/hosting.h"
#include "wire/config.h"
#include "wire/values.h"

namespace tickwell::calls {

v1::ResponseHeader WorldState::Header() const {
  v1::ResponseHeader header;
  header.set_tick(world.tick());
  *header.mutable_time() = wire::ToDuration(world.time());
  header.set_sequence(sequence);
  return header;
}

void WorldState::SwitchTo(std::uint32_t version) {
  if (std::max(version, 1U) == format_version()) return;
  SwitchFormatVersion(world, std::max(version, 1U));
  if (world.events().empty()) return;
  ++sequence;
  Publish(world.events());
}

void WorldState::Publish(std::span<const Event> events) {
  for (const Event& event : events) {
    if (event.type != EventType::kOutOfCuts) continue;
    last_out_of_cuts = event.id;
    updates_out_of_cuts += event.count;
  }
  if (on_events) on_events(events);
  log.Append(sequence, events, LimitEvents());
}

std::size_t WorldState::LimitEvents() {
  // An event is held by a thread, by the frame while it sorts, and by the log.
  constexpr std::size_t kBytesForEachEvent = 8 * sizeof(Event);
  log.NoteEntityCount(world.entity_count());
  const std::size_t least = std::max(log.capacity(), wire::ReplyCapacity::kEvents);
  const std::size_t fitting = free_memory ? free_memory() / kBytesForEachEvent : kNoEventLimit;
  const std::size_t limit = std::clamp(fitting, least, 4 * least);
  SetEventLimit(world, limit);
  return limit;
}

bool RunsInRealTime(const WorldState& state) {
  return state.clock_setting.clock == v1::CLOCK_REALTIME_ && !state.world.paused &&
         state.read_only_reason.ok();
}

double TimeScaleNow(const WorldState& state) {
  return RunsInRealTime(state) ? state.clock_setting.time_scale : 0;
}

std::optional<std::uint64_t> EarliestPastTick(const WorldState& state) {
  if (state.sequence == 0) return state.world.tick();
  const auto rewound = EarliestRewindTick(state.world);
  const auto stored = state.earliest_stored_tick ? state.earliest_stored_tick() : std::nullopt;
  return stored && *stored <= rewound.value_or(state.world.tick()) ? stored : rewound;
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
  constexpr double kMin = 0.001;
  constexpr double kMax = 1'000'000;
  if (scale >= kMin && scale <= kMax) return {};
  return InvalidArgument("time_scale: {} is out of range; use {} to {}, or pause the world", scale,
                         kMin, kMax);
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
                    .clock_setting = {ClockOf(config)}};
}

}  // namespace tickwell::calls
