#include <benchmark/benchmark.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <utility>

#include "bench/measure.h"

namespace tickwell::bench {
namespace {

bool has_failed = false;

}  // namespace

void Register(const std::string& name, Measurement measurement) {
  const auto run = [measurement = std::move(measurement)](benchmark::State& state) {
    for ([[maybe_unused]] auto once : state) {
      try {
        state.SetIterationTime(measurement(state.counters));
      } catch (const std::exception& error) {
        has_failed = true;
        state.SkipWithError(error.what());
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace tickwell::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  spdlog::set_level(spdlog::level::warn);
  tickwell::bench::RegisterFrameBenchmarks();
  tickwell::bench::RegisterAbilityBenchmarks();
  tickwell::bench::RegisterAreaBenchmarks();
  tickwell::bench::RegisterScaleBenchmarks();
  tickwell::bench::RegisterServerBenchmarks();
  tickwell::bench::RegisterTransferBenchmarks();
  tickwell::bench::RegisterZoneBenchmarks();
  tickwell::bench::RegisterLockstepBenchmarks();
  tickwell::bench::RegisterPacedBenchmarks();
  tickwell::bench::RegisterClusterBenchmarks();
  return benchmark::RunSpecifiedBenchmarks() == 0 || tickwell::bench::has_failed ? 1 : 0;
}
