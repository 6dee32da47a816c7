#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "engine/frame_stats.h"
#include "engine/world.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::calls {

// Runs a world's frames and remembers how long the latest took.
class FrameMeter {
 public:
  using Now = std::function<std::chrono::steady_clock::time_point()>;

  FrameMeter() = default;
  explicit FrameMeter(Now now) : now_(std::move(now)) {}

  // As the engine's RunFrame.
  void RunFrame(World& world, std::optional<Micros> delta);
  void CountOverrun() { ++overruns_; }

  v1::FrameTimings Report() const;

 private:
  struct Sample {
    std::chrono::nanoseconds lod{};
    std::chrono::nanoseconds whole{};
  };

  Now now_ = std::chrono::steady_clock::now;
  std::array<Sample, 256> samples_{};  // A ring.
  std::size_t frames_ = 0;
  std::uint64_t overruns_ = 0;
  FrameStats latest_;
};

}  // namespace tickwell::calls
