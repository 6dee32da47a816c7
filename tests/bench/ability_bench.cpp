// What instances, long steps over pulses, auras, selections and ordered queries cost.
#include <malloc.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "bench/race.h"
#include "engine/hosting.h"
#include "wire/config.h"

namespace tickwell::bench {
namespace {

double AllocatedBytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// With all that holds them, and their sources.
double MeasureInstanceBytes(const Workload& workload, benchmark::UserCounters& counters) {
  EngineContender engine(workload, {});
  Script script(workload, engine.ReadAll());
  std::vector<FrameInput> inputs(script.warm_up_frames());
  std::size_t instances = 0;
  for (FrameInput& input : inputs) {
    input = script.NextFrame();
    for (const ModifyCommand& cast : input.casts) instances += cast.ids.size();
  }
  const double before = AllocatedBytes();
  const double seconds = SecondsOf([&] {
    for (const FrameInput& input : inputs) engine.RunFrame(input);
  });
  counters["bytes_each"] = (AllocatedBytes() - before) / static_cast<double>(instances);
  return seconds;
}

WorldConfig SmeltersConfig() {
  return {.schemas = {.support = Schema{{"Ore", 100'000}, {"Bars"}}},
          .entity_configs = {{.name = "smelter",
                              .attributes = AttributesTrait(),
                              .effects = {"smelt"}}},
          .entities = {{"smelter", 10'000}},
          .effects = {{.name = "smelt",
                       .every = 10 * kSecond,
                       .add = {{"Ore", -2}, {"Bars", 1}},
                       .conditions = {{"Ore", Comparison{Relation::kAtLeast, 2}}}}}};
}

// As a server's FastForward runs it. The ore runs out in the sixth day.
double MeasureProducers(Micros hours, double amount, benchmark::UserCounters& counters) {
  const Micros span = hours * 3'600 * kSecond;
  WorldConfig config = SmeltersConfig();
  config.effects[0].add[1].amount = amount;
  Problems problems;
  World world = *CreateWorld(config, problems);
  const double seconds = SecondsOf([&] {
    while (world.time() < span) {
      const Micros delta = NextFrameOfSpan(world, span, span - world.time());
      for (Status outcome = Unfinished(); IsUnfinished(outcome); ++counters["slices"]) {
        const Slice slice(world, SIZE_MAX / 4, nullptr);
        outcome = RunFrame(world, delta).status();
      }
    }
  });
  const auto pulses = static_cast<double>(std::min<Micros>(hours * 360, 50'000));
  const double bars = Summarize(world, {.attributes = {{"Bars"}}})->attributes[0].min;
  Require(std::abs(bars - pulses * amount) < 1e-6, "no pulse is lost");
  return seconds;
}

// The same producers, each with an aura, and a night that falls 24 times.
double MeasureEightHoursOfAuras(bool is_sliced, benchmark::UserCounters& counters) {
  WorldConfig config = SmeltersConfig();
  config.effects[0].aura = {"warm", 5};
  config.effects.insert(
      config.effects.end(),
      {{.name = "day", .duration = 600 * kSecond, .on_end = {{.apply_effects = {{"night"}}}}},
       {.name = "night",
        .duration = 600 * kSecond,
        .on_end = {{.apply_effects = {{"day"}}}},
        .aura = {{"dark"}}},
       {.name = "warm"},
       {.name = "dark"}});
  config.entities[0].scatter.position = {Range{0, 1'000}, Range{0, 1'000}};
  Problems problems;
  World world = *CreateWorld(config, problems);
  Require(Modify(world, {.ids = {EntityId{1}}, .apply_effects = {{"day"}}}).status());
  return SecondsOf([&] {
    for (Status outcome = Unfinished(); IsUnfinished(outcome); ++counters["slices"]) {
      std::optional<Slice> slice;
      if (is_sliced) slice.emplace(world, SIZE_MAX / 4, nullptr);
      outcome = RunFrame(world, 8 * 3'600 * kSecond).status();
      Require(outcome.ok() || IsUnfinished(outcome), "the frame runs");
    }
  });
}

// The frame in which an aura without a radius reaches the steady world, as stored.
double MeasureNightfall(std::size_t thread_count, benchmark::UserCounters& counters) {
  const Threads threads(thread_count);
  Problems problems;
  WorldConfig config = wire::ToConfig(ConfigOf(kSteady), problems);
  config.effects = {{.name = "night", .duration = kSecond, .aura = {{"dark"}}},
                    {.name = "dark", .modifiers = {{.target = "Stamina", .rate_scale = 0.5}}}};
  World world = *CreateWorld(config, problems, {threads.workers()});
  const auto run_a_second = [&] {
    return SecondsOf([&] {
      *RunFrame(world, kSecond);
      StateHash(world);
    });
  };
  run_a_second();
  Require(Modify(world, {.ids = {EntityId{1}}, .apply_effects = {{"night"}}}).status());
  const double seconds = run_a_second();
  Require(Summarize(world, {.where = {{.has_effect = "dark"}}})->count == kSteady.entities - 1,
          "it reaches all");
  counters["dawn_ms"] = run_a_second() * 1e3;
  return seconds;
}

// The first beat of a crowd on one spot, all of them carriers.
double MeasurePileOfCarriers(benchmark::UserCounters& counters) {
  const auto seconds_for = [](std::uint32_t count) {
    const WorldConfig config{
        .entity_configs = {{.name = "torch", .effects = {"fire"}}},
        .entities = {{"torch", count}},
        .effects = {{.name = "fire", .aura = {{"warm", 5}}}, {.name = "warm"}}};
    Problems problems;
    World world = *CreateWorld(config, problems);
    return SecondsOf([&] { *RunFrame(world, kSecond); });
  };
  const double seconds = seconds_for(10'000);
  counters["x_at_ten_times"] = seconds_for(100'000) / seconds;
  return seconds;
}

// A heal of about 80 entities, at the same density in a world of any size.
double MeasureAreaWrite(std::uint32_t entities, benchmark::UserCounters& counters) {
  constexpr int kCalls = 1'000;
  Workload workload = WithEntities(kSteady, entities);
  workload.map_size = std::sqrt(entities * 100.0);
  EngineContender engine(workload, {});
  const RandomColumn places(3, 0, {0, workload.map_size});
  std::size_t found = 0;
  const auto heal = [&](std::size_t call) {
    const Sphere area{{places[2 * call], places[2 * call + 1]}, 50};
    const auto ids = *Select(engine.world(), {.projected = true, .near = area});
    Require(Modify(engine.world(), {.ids = ids, .add = {{"Health", {5}}}}).status());
    found += ids.size();
  };
  counters["first_ms"] = SecondsOf([&] { heal(kCalls); }) * 1e3;
  const double seconds = SecondsOf([&] {
    for (std::size_t call = 0; call < kCalls; ++call) heal(call);
  });
  counters["found"] = static_cast<double>(found) / (kCalls + 1);
  return seconds / kCalls;
}

double MeasureTopTen(benchmark::UserCounters& /*counters*/) {
  constexpr int kCalls = 20;
  EngineContender engine(kSteady, {});
  const PageSpec top_ten{.size = 10, .order_by = Order{"Health", /*descending=*/true}};
  const double seconds = SecondsOf([&] {
    for (int call = 0; call < kCalls; ++call) Require(Query(engine.world(), {}, top_ten).status());
  });
  return seconds / kCalls;
}

}  // namespace

void RegisterAbilityBenchmarks() {
  Register("abilities/bytes/combat", std::bind_front(MeasureInstanceBytes, kCombat));
  Register("abilities/bytes/factory", std::bind_front(MeasureInstanceBytes, kFactory));
  Register("abilities/producers/eight_hours", std::bind_front(MeasureProducers, 8, 1));
  Register("abilities/producers/one_day", std::bind_front(MeasureProducers, 24, 1));
  Register("abilities/producers/ten_days", std::bind_front(MeasureProducers, 240, 1));
  Register("abilities/producers/eight_hours_of_thirds",
           std::bind_front(MeasureProducers, 8, 1.0 / 3));
  Register("auras/eight_hours", std::bind_front(MeasureEightHoursOfAuras, false));
  Register("auras/eight_hours/sliced", std::bind_front(MeasureEightHoursOfAuras, true));
  Register("auras/nightfall/threads:1", std::bind_front(MeasureNightfall, 1));
  Register("auras/nightfall/threads:2", std::bind_front(MeasureNightfall, 2));
  Register("auras/one_spot", MeasurePileOfCarriers);
  Register("abilities/area_write/1M", std::bind_front(MeasureAreaWrite, 1'000'000));
  Register("abilities/area_write/10M", std::bind_front(MeasureAreaWrite, 10'000'000));
  Register("abilities/top_ten/1M", MeasureTopTen);
}

}  // namespace tickwell::bench
