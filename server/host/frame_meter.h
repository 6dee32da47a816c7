#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/frame_stats.h"
#include "engine/world.h"
#include "host/wall_clock.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

// Runs a world's frames and remembers how long the latest took.
class FrameMeter {
 public:
  explicit FrameMeter(WallClock& clock) : clock_(&clock) {}

  // As the engine's RunFrame. Returns the real time that the frame took.
  std::chrono::nanoseconds RunFrame(World& world, std::optional<Micros> delta);
  void CountOverrun() { ++overruns_; }

  v1::FrameTimings Report() const;

 private:
  struct Sample {
    std::chrono::nanoseconds lod{};
    std::chrono::nanoseconds whole{};
  };

  WallClock* clock_;
  std::array<Sample, 256> samples_{};  // A ring.
  std::size_t frames_ = 0;
  std::uint64_t overruns_ = 0;
  FrameStats latest_;
};

}  // namespace tickwell::host
