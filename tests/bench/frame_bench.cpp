// Each workload's frame as a stored world runs it, beside the same without hashes and the peers'.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/race.h"
#include "engine/world.h"

namespace tickwell::bench {
namespace {

void RequireAgreement(Contender& engine, Contender& peer) {
  const Values ours = engine.ReadAll();
  const Values theirs = peer.ReadAll();
  const auto are_close = [](double a, double b) { return std::abs(a - b) <= 1e-9; };
  for (std::size_t slot = 0; slot < 4; ++slot)
    Require(std::ranges::equal(ours[slot], theirs[slot], are_close), "the values agree");
  const auto are_near = [](double a, double b) { return std::abs(a - b) <= 1e-6; };
  Require(theirs[5].empty() || std::ranges::equal(ours[5], theirs[5], are_near),
          "the positions agree");
  Require(engine.counter.events == peer.counter.events, "the events agree");
  Require(engine.counter.scanned == peer.counter.scanned, "the scans agree");
  Require(are_close((1 + engine.counter.sum_of_reads) / (1 + peer.counter.sum_of_reads), 1),
          "the reads agree");
}

double MeasureFrames(const Workload& workload, std::size_t thread_count,
                     benchmark::UserCounters& counters) {
  const Threads threads(thread_count);
  EngineContender engine(workload, threads.workers(), /*is_stored=*/true);
  EngineContender unhashed(workload, threads.workers());
  const Values start = engine.ReadAll();
  const auto bare = MakeBarePeer(workload, start, threads.workers());
  const auto entt = MakeEnttPeer(workload, start, threads.workers());
  std::vector<Contender*> contenders = {&engine, &unhashed, bare.get()};
  if (entt) contenders.push_back(entt.get());

  const std::vector<double> seconds = Race(contenders, Script(workload, start));
  // An arrival updates an entity out of turn, which the peers leave out. This brings all level.
  for (Contender* contender : contenders) {
    if (workload.has_lod && workload.walking != Walking::kNone)
      contender->RunFrame({.delta = kIntervals.back()});
  }
  Require(StateHash(engine.world()) == StateHash(unhashed.world()), "the kept hash is right");
  counters["unhashed_ms"] = seconds[1] * 1e3;
  for (std::size_t i = 2; i < contenders.size(); ++i) {
    RequireAgreement(engine, *contenders[i]);
    const std::string peer = i == 2 ? "bare" : "entt";
    counters[peer + "_ms"] = seconds[i] * 1e3;
    counters["x_" + peer] = seconds[i] / seconds[0];
  }
  counters["events"] = static_cast<double>(engine.counter.events) * kSecond / kTickRate /
                       static_cast<double>(engine.world().time());
  return seconds[0];
}

void RegisterFrames(const Workload& workload, std::uint32_t entities) {
  const std::string size = entities < 1'000'000 ? fmt::format("{}k", entities / 1'000)
                                                : fmt::format("{}M", entities / 1'000'000);
  for (const std::size_t threads : {1, 2}) {
    Register(fmt::format("frame/{}/{}/threads:{}", workload.name, size, threads),
             std::bind_front(MeasureFrames, WithEntities(workload, entities), threads));
  }
}

}  // namespace

void RegisterFrameBenchmarks() {
  for (const Workload& herd : kHerds) RegisterFrames(herd, 100'000);
  RegisterFrames(kTeleport, 100'000);
  RegisterFrames(kBattle, kBattle.entities);
  RegisterFrames(kCamps, kCamps.entities);
  for (const std::uint32_t entities : {1'000'000, 10'000'000}) {
    for (const Workload& workload :
         {kIdle, kSteady, kLod, kCrowd, kLive, kScan, kChained, kCombat, kCombatAlone, kFactory})
      RegisterFrames(workload, entities);
    for (const Workload& herd : kHerds) RegisterFrames(herd, entities);
    for (const Workload& workload : {kTeleport, kPatrol, kErrands})
      RegisterFrames(workload, entities);
  }
}

}  // namespace tickwell::bench
