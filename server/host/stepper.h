#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "engine/commands.h"
#include "engine/status.h"
#include "host/calls.h"
#include "host/world_state.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/reply_room.h"

namespace tickwell::host {

// Runs the frames of one step, a slice of time on each call.
class Stepper {
 public:
  Stepper(const v1::StepRequest& request, v1::StepResponse& response, wire::ReplyRoom room,
          IsAbandoned is_abandoned);

  // Whether the step may run.
  Status Check(const WorldState& state) const;

  // Returns nothing while frames are left.
  std::optional<Status> Continue(WorldState& state);

 private:
  StepCommand command_;
  bool with_hash_;
  v1::StepResponse* response_;
  wire::ReplyRoom room_;
  IsAbandoned is_abandoned_;
  std::uint32_t frames_run_ = 0;
  std::chrono::nanoseconds spent_{};
};

}  // namespace tickwell::host
