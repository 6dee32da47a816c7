#pragma once

#include <cstddef>
#include <vector>

#include "bench/contender.h"
#include "bench/measure.h"
#include "host/worker_pool.h"

namespace tickwell::bench {

// Lends threads as the server does. The caller is one of them.
class Threads {
 public:
  explicit Threads(std::size_t count) : pool_(count) {
    if (count > 1) workers_.parallel_for = pool_.parallel_for();
  }

  const Workers& workers() const { return workers_; }

 private:
  host::WorkerPool pool_;
  Workers workers_;
};

// Returns the mean seconds of each contender's frames. They take turns of a second's frames, so
// that all meet the same noise, for five seconds, which covers the longest LOD interval. With a
// million moves in a frame, turns are shorter, so that their input fits in memory.
inline std::vector<double> Race(const std::vector<Contender*>& contenders, Script script) {
  constexpr std::size_t kTurns = 5;
  const std::size_t frames = script.moves_in_frame() < 1'000'000 ? kTickRate : kTickRate / 4;
  std::vector<double> means(contenders.size());
  for (std::size_t frame = 0; frame < script.warm_up_frames(); ++frame) {
    const FrameInput input = script.NextFrame();
    for (Contender* contender : contenders) contender->RunFrame(input);
  }
  for (std::size_t turn = 0; turn < kTurns; ++turn) {
    std::vector<FrameInput> inputs(frames);
    for (FrameInput& input : inputs) input = script.NextFrame();
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double seconds = SecondsOf([&] {
        for (const FrameInput& input : inputs) contenders[i]->RunFrame(input);
      });
      means[i] += seconds / static_cast<double>(kTurns * frames);
    }
  }
  return means;
}

}  // namespace tickwell::bench
