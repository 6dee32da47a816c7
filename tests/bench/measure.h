// What all benchmarks share. Each runs once, times its contenders in turn, and reports in counters.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "bench/workloads.h"
#include "engine/status.h"
#include "tickwell/v1/config.pb.h"
#include "worldfile/world_file.h"

namespace tickwell::bench {

// It returns the seconds to show as its time. If it throws, the whole run fails.
using Measurement = std::function<double(benchmark::UserCounters&)>;

void Register(const std::string& name, Measurement measurement);
void RegisterFrameBenchmarks();
void RegisterAbilityBenchmarks();
void RegisterAreaBenchmarks();
void RegisterScaleBenchmarks();
void RegisterServerBenchmarks();
void RegisterTransferBenchmarks();
void RegisterZoneBenchmarks();
void RegisterLockstepBenchmarks();
void RegisterPacedBenchmarks();
void RegisterClusterBenchmarks();

inline void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

inline void Require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(std::string("it does not hold that ") + what);
}

template <typename Work>
double SecondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline v1::WorldConfig ConfigOf(const Workload& workload) {
  return worldfile::ParseWorldFile(WorldText(workload)).config.value();
}

inline Workload WithEntities(Workload workload, std::uint32_t entities) {
  workload.entities = entities;
  return workload;
}

}  // namespace tickwell::bench
