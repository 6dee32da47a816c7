#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "calls/world_state.h"
#include "host/pacer.h"
#include "host/wall_clock.h"

namespace tickwell::host {

// Tells one world when to run its real-time frames. It belongs to that world's strand.
class RealTimeClock {
 public:
  // `on_due` is called on any thread when a frame may be due.
  RealTimeClock(WallClock& clock, std::function<void()> on_due)
      : clock_(clock), on_due_(std::move(on_due)) {}

  // Starts, pauses or stops, as the state says.
  void Update(const calls::WorldState& state);
  void Stop();

  // The frame to run now, if one is due.
  std::optional<Pacer::Frame> TakeFrame(double time_scale);

 private:
  WallClock& clock_;
  std::function<void()> on_due_;
  std::optional<Pacer> pacer_;    // While the world's clock is this one.
  std::unique_ptr<Timer> timer_;  // While it is not paused either.
  WallTime paused_at_;
};

}  // namespace tickwell::host
