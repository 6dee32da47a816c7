#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "calls/event_log.h"
#include "calls/frame_meter.h"
#include "calls/idempotency_cache.h"
#include "calls/quota.h"
#include "calls/recorder.h"
#include "calls/schedule.h"
#include "engine/hosting.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/reply.pb.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/reply_capacity.h"

namespace tickwell::calls {

struct WorldState;

struct ClockSetting {
  v1::Clock clock = v1::CLOCK_MANUAL;
  double time_scale = 1;
};

// A step or a fast-forward that has been accepted and has frames left.
struct RunningStep {
  struct Span {
    Micros start = 0;
    Micros end = 0;
  };

  std::variant<v1::StepResponse*, v1::FastForwardResponse*> response;
  wire::ReplyCapacity capacity;
  // For a fast-forward, `delta` is that of the next frame, once that has been chosen.
  StepCommand command;
  bool with_hash = false;
  std::optional<Span> span;  // Of a fast-forward.
  std::uint32_t frames_run = 0;
  // Finishes the reply of the call that it is part of, and returns that call's outcome.
  std::function<Status(WorldState&, const Status&)> on_end;
};

// A world with what the server knows about it beside the simulation. One thread at a time may use
// it.
struct WorldState {
  std::string name;
  World world;
  v1::WorldConfig config;
  std::vector<std::string> warnings;
  ClockSetting clock_setting;
  Schedule schedule;

  std::uint64_t sequence = 0;
  EventLog log;
  IdempotencyCache requests;
  std::uint64_t updates_out_of_cuts = 0;
  // The Fingerprint of the server's --config when the world was made or last updated from it, or 0
  // if there was none. Unset for a world that was stored without this field.
  std::optional<std::uint64_t> config_file;
  Micros downtime_owed = 0;          // What is left of a catch-up, in real time.
  std::optional<v1::Origin> origin;  // Of a fork.

  // The rest is not saved.

  std::optional<RunningStep> step;
  Recorder recorder;
  FrameMeter meter;
  std::shared_ptr<Quota> quota;                // Null unless it is live.
  std::function<std::uint64_t()> free_memory;  // Under the server's limit. Empty if there is none.
  // The earliest tick that its files can give. Empty if it has none.
  std::function<std::optional<std::uint64_t>()> earliest_stored_tick;
  // Hears of each frame's or call's events, just before the log takes them.
  std::function<void(std::span<const Event>)> on_events;
  Status read_only_reason;
  bool is_replaying = false;  // Whether the change that it is making is a recorded one.
  // The reasons for which limits refused scheduled transactions in the frames that it is replaying.
  std::map<Schedule::Key, std::string> recorded_refusals;
  Micros lag = 0;                     // The time that its real-time clock owes it.
  std::uint64_t config_sequence = 0;  // Of the change that brought the config in force.
  EntityId last_out_of_cuts{};

  v1::ResponseHeader Header() const;

  template <typename Request>
  Status Reserve(const Request& request) const {
    return quota ? quota->Reserve(world, request) : Status();
  }

  // Makes it run by the rules of that format version, where 0 stands for 1. This counts as a change
  // only if it raises events.
  void SwitchTo(std::uint32_t version);
  std::uint32_t format_version() const { return FormatVersionOf(world); }

  // Hands the events of the present change to the watchers.
  void Publish(std::span<const Event> events);
  // Sets and returns the world's limit on events for the next frame or call: four times the log's
  // capacity, or as little as that capacity when memory is short.
  std::size_t LimitEvents();
};

// Whether time passes in the world by itself.
bool RunsInRealTime(const WorldState& state);

// World seconds for each real second. 0 unless the world runs in real time.
double TimeScaleNow(const WorldState& state);
// The earliest tick that a rewind, the world's beginning or its files can give.
std::optional<std::uint64_t> EarliestPastTick(const WorldState& state);
// The clock that a config asks for.
v1::Clock ClockOf(const v1::WorldConfig& config);

// Refuses a number that is no clock.
Status CheckClock(v1::Clock clock);
Status CheckTimeScale(double scale);

Result<WorldState> CreateWorldState(std::string name, const v1::WorldConfig& config,
                                    WorldOptions options);

}  // namespace tickwell::calls
