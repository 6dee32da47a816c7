#include <benchmark/benchmark.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "bench/workloads.h"
#include "engine/step.h"

namespace tickwell::bench {
namespace {

// Twenty seconds, over which entities cross the threshold at an even pace.
constexpr int kFrames = 600;

bool all_agreed = true;

template <typename Work>
double SecondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The two take turns frame by frame, so both meet the same noise, and the engine a cold cache.
void SteadyFrame(benchmark::State& state) {
  World world = MakeSteadyWorld(static_cast<std::uint32_t>(state.range(0)));
  BareLoop peer = CopyToBareLoop(world);
  std::size_t engine_events = 0;
  std::size_t peer_events = 0;
  double engine_seconds = 0;
  double peer_seconds = 0;
  for ([[maybe_unused]] auto frame : state) {
    const Micros delta = DurationOfFrames(world.config.tick_rate, world.tick, 1);
    const double seconds = SecondsOf([&] { RunFrame(world, delta); });
    state.SetIterationTime(seconds);
    engine_seconds += seconds;
    engine_events += world.events.size();
    peer_seconds += SecondsOf([&] { peer_events += peer.RunFrame(static_cast<double>(delta)); });
  }

  if (engine_events != peer_events || !Agree(world, peer)) {
    all_agreed = false;
    state.SkipWithError("the engine and the bare loop disagree");
  }
  state.counters["events"] = static_cast<double>(engine_events) / kFrames;
  state.counters["bare_loop_ms"] = peer_seconds * 1e3 / kFrames;
  state.counters["times_faster"] = peer_seconds / engine_seconds;
}

BENCHMARK(SteadyFrame)
    ->ArgName("entities")
    ->Arg(1'000'000)
    ->Arg(10'000'000)
    ->Iterations(kFrames)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tickwell::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  return tickwell::bench::all_agreed ? 0 : 1;
}
