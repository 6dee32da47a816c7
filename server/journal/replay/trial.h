#pragma once

#include <cstdint>
#include <utility>

#include "calls/world_state.h"
#include "engine/status.h"
#include "engine/types.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// A copy of a recorded world under other rules, which is given the same commands and frames. No
// hash can be checked, and a command may now be refused.
class Trial {
 public:
  // `start` is where the recording starts. A world that has had no change yet is made afresh from
  // the config, so that its starting entities and initial values count too.
  static Result<Trial> Begin(calls::WorldState start, const v1::WorldConfig& config);

  // Makes the record's change, but none of its frames. It skips entities that are gone, and leaves
  // out a change of config.
  void TryChange(v1::ChangeRecord record);
  // Runs a frame that ends at this time.
  // In place of a rewind and all that it took back, of which only the scheduling stands.
  void TakeSchedule(const calls::Schedule& schedule) { state_.schedule = schedule; }
  void RunFrameUntil(Micros time);

  calls::WorldState& state() { return state_; }
  std::uint64_t refusals() const { return refusals_; }
  const Status& first_refusal() const { return first_refusal_; }

 private:
  explicit Trial(calls::WorldState state) : state_(std::move(state)) {}

  calls::WorldState state_;
  std::uint64_t refusals_ = 0;
  Status first_refusal_;
};

}  // namespace tickwell::journal
