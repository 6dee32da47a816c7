#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "engine/hosting.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::calls {

struct FrameTimes {
  std::chrono::nanoseconds lod{};
  std::chrono::nanoseconds regeneration{};
};

// Since the meter was made.
struct FrameTotals {
  std::uint64_t frames = 0;
  FrameTimes times;
  std::uint64_t overruns = 0;
  std::uint64_t chunks_due = 0;
  std::uint64_t chunks_skipped = 0;
};

using FrameListener = std::function<void(const FrameTimes&)>;

// Runs a world's frames and remembers how long they took.
class FrameMeter {
 public:
  using Now = std::function<std::chrono::steady_clock::time_point()>;

  FrameMeter() = default;
  FrameMeter(Now now, FrameListener on_frame)
      : now_(std::move(now)), on_frame_(std::move(on_frame)) {}

  // Calls the engine's RunFrame, and times it.
  Status RunFrame(World& world, std::optional<Micros> delta, Transaction* inputs);
  void CountOverrun() { ++totals_.overruns; }

  const FrameTotals& totals() const { return totals_; }
  v1::FrameTimings Report() const;
  void ListFrames(v1::FrameTimings& timings) const;

 private:
  Now now_ = std::chrono::steady_clock::now;
  FrameListener on_frame_;
  std::array<FrameTimes, 256> samples_{};  // A ring.
  FrameTotals totals_;
  FrameStats latest_;
};

}  // namespace tickwell::calls
