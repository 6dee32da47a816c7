// Memory, spawning, reloading, and how costs grow.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/race.h"
#include "engine/hosting.h"
#include "wire/config.h"

namespace tickwell::bench {
namespace {

// After the allocator has handed back what is free, as the server has it do.
double ResidentBytes() {
  malloc_trim(0);
  double size = 0;
  double pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

SpawnCommand BatchOf(const Workload& workload) {
  Problems problems;
  return wire::ToConfig(ConfigOf(workload), problems).entities.front();
}

DespawnCommand DespawnOf(EntityId first, std::size_t count) {
  DespawnCommand command;
  for (std::size_t i = 0; i < count; ++i) command.ids.push_back(first + i);
  return command;
}

double MeasureMemory(const Workload& workload, benchmark::UserCounters& counters) {
  constexpr std::uint32_t kBatch = 100'000;
  constexpr std::uint64_t kRounds = 200;
  const double before = ResidentBytes();
  const auto per_entity = [&] { return (ResidentBytes() - before) / workload.entities; };
  EngineContender engine(workload, {});
  World& world = engine.world();
  for (int frame = 0; frame < 3; ++frame) *RunFrame(world, 0);
  counters["bytes_each"] = per_entity();

  const SpawnCommand batch = BatchOf(WithEntities(workload, kBatch));
  EntityId oldest{1};
  const auto despawn_oldest = [&] {
    Require(Despawn(world, DespawnOf(std::exchange(oldest, oldest + kBatch), kBatch)).status());
  };
  const double seconds = SecondsOf([&] {
    for (std::uint64_t round = 1; round <= kRounds; ++round) {
      despawn_oldest();
      Require(Spawn(world, batch).status());
      *RunFrame(world, std::nullopt);
      if (round % 100 == 0)
        counters["after_churn_of_" + std::to_string(round / 10) + "M"] = per_entity();
    }
  });
  while (world.entity_count() > 0) despawn_oldest();
  for (int frame = 0; frame < 3; ++frame) *RunFrame(world, std::nullopt);
  counters["after_despawning"] = per_entity();
  return seconds / kRounds;
}

// The median of several rounds, as the first pays for memory that the machine has never used.
double MeasureSpawning(benchmark::UserCounters& counters) {
  const Values start = EngineContender(kSteady, {}).ReadAll();
  const SpawnCommand batch = BatchOf(kSteady);
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < 7; ++round) {
    EngineContender engine(WithEntities(kSteady, 1), {});
    ours.push_back(SecondsOf([&] { Require(Spawn(engine.world(), batch).status()); }));
    const double before = ResidentBytes();
    std::unique_ptr<Contender> peer;
    theirs.push_back(SecondsOf([&] { peer = MakeEnttPeer(kSteady, start, {}); }));
    if (peer) counters["entt_bytes_each"] = (ResidentBytes() - before) / kSteady.entities;
  }
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  if (counters.contains("entt_bytes_each")) {
    counters["entt_ms"] = theirs[3] * 1e3;
    counters["x_entt"] = theirs[3] / ours[3];
  }
  return ours[3];
}

// On two threads, with the hash that a stored world takes after it.
double MeasureReload(void (*edit)(WorldConfig&), benchmark::UserCounters& counters) {
  const Threads threads(2);
  EngineContender engine(kLod, threads.workers(), /*is_stored=*/true);
  Race({&engine}, Script(kLod, {}));
  Problems problems;
  WorldConfig config = wire::ToConfig(ConfigOf(kLod), problems);
  edit(config);
  const auto reload = [&](bool is_dry_run) {
    return SecondsOf([&] {
      Require(UpdateConfig(engine.world(), config, problems, {is_dry_run}).status());
      StateHash(engine.world());
    });
  };
  counters["dry_run_ms"] = reload(true) * 1e3;
  const double seconds = reload(false);
  counters["next_frame_ms"] = SecondsOf([&] { *RunFrame(engine.world(), std::nullopt); }) * 1e3;
  return seconds;
}

void ChangeARate(WorldConfig& config) {
  config.regeneration_profiles[0].rules[2].constant_rate = -2;
}
void ChangeAllRates(WorldConfig& config) {
  for (RuleConfig& rule : config.regeneration_profiles[0].rules) rule.constant_rate *= 2;
}
void ChangeADistance(WorldConfig& config) {
  config.entity_configs[0].simulation_lod->low.distance = 850;
}
void AddAnAttribute(WorldConfig& config) { config.schemas.combat->push_back({"Armor"}); }

double SecondsOfAFrame(const Workload& workload) {
  EngineContender engine(workload, {});
  return Race({&engine}, Script(workload, engine.ReadAll()))[0];
}

double SecondsOfPaging(const Workload& workload) {
  EngineContender engine(workload, {});
  return SecondsOf([&] {
    for (Page page{.ids = {EntityId()}, .has_more = true}; page.has_more;)
      page = *Query(engine.world(), {}, {.after = page.ids.back(), .size = 10'000});
  });
}

double SecondsOfAnImage(const Workload& workload) {
  EngineContender engine(workload, {});
  StateHash(engine.world());
  ImageRoom room(CellsForImage(engine.world()));
  std::optional<WorldImage> image;
  return SecondsOf([&] { image.emplace(engine.world(), std::move(room)); });
}

// Making the world, and the frames in which a viewer comes and goes.
double SecondsOfOneSpot(const Workload& spread_out) {
  Workload workload = spread_out;
  workload.map_size = 0;
  return SecondsOf([&] {
    EngineContender engine(workload, {});
    for (const double x : {2'000, 1'000, 100, 99, 2'000}) {
      Require(UpdateViewers(engine.world(), {.set = {{"viewer", {x}}}}));
      *RunFrame(engine.world(), std::nullopt);
    }
  });
}

double MeasureConfigs(benchmark::UserCounters& counters) {
  Workload one = WithEntities(kLod, 10'000);
  one.viewers = 1'000;
  Workload hundred = one;
  hundred.entity_configs = 100;
  EngineContender first(one, {}, /*is_stored=*/true);
  EngineContender second(hundred, {}, /*is_stored=*/true);
  const std::vector<double> seconds = Race({&first, &second}, Script(one, {}));
  counters["x_with_100"] = seconds[1] / seconds[0];
  return seconds[0];
}

// A walker's bytes beyond those of an entity that could walk, and stands.
double MeasureWalkerMemory(benchmark::UserCounters& counters) {
  EngineContender engine(kErrands, {});
  WalkCommand walk{DespawnOf(EntityId{1}, kErrands.entities).ids,
                   {.waypoints = {{{{500}}}}, .relative = true}};
  for (int frame = 0; frame < 3; ++frame) *RunFrame(engine.world(), 0);
  const double before = ResidentBytes();
  const double seconds = SecondsOf([&] { Require(Walk(engine.world(), walk).status()); });
  for (int frame = 0; frame < 3; ++frame) *RunFrame(engine.world(), 0);
  counters["more_bytes_each"] = (ResidentBytes() - before) / kErrands.entities;
  return seconds;
}

// Reports how many times as long `larger` takes, which is ten times the work.
void RegisterGrowth(const std::string& name, double (*seconds_of)(const Workload&),
                    const Workload& smaller, const Workload& larger) {
  Register("growth/" + name, [=](benchmark::UserCounters& counters) {
    const double seconds = seconds_of(smaller);
    counters["x_at_ten_times"] = seconds_of(larger) / seconds;
    return seconds;
  });
}

}  // namespace

void RegisterScaleBenchmarks() {
  Register("memory/steady", std::bind_front(MeasureMemory, kSteady));
  Register("memory/lod", std::bind_front(MeasureMemory, kLod));
  Register("memory/walker", MeasureWalkerMemory);
  Register("growth/entity_configs", MeasureConfigs);
  Register("spawn/1M", MeasureSpawning);
  Register("reload/rate", std::bind_front(MeasureReload, ChangeARate));
  Register("reload/all_rates", std::bind_front(MeasureReload, ChangeAllRates));
  Register("reload/distance", std::bind_front(MeasureReload, ChangeADistance));
  Register("reload/attribute", std::bind_front(MeasureReload, AddAnAttribute));

  Workload many_viewers = kLod;
  many_viewers.viewers *= 10;
  RegisterGrowth("viewers", SecondsOfAFrame, kLod, many_viewers);
  RegisterGrowth("instances", SecondsOfAFrame, kCombatAlone,
                 WithEntities(kCombatAlone, 10'000'000));
  RegisterGrowth("paging", SecondsOfPaging, kSteady, WithEntities(kSteady, 10'000'000));
  RegisterGrowth("snapshot", SecondsOfAnImage, kSteady, WithEntities(kSteady, 10'000'000));
  RegisterGrowth("one_spot", SecondsOfOneSpot, kCrowd, WithEntities(kCrowd, 10'000'000));
}

}  // namespace tickwell::bench
