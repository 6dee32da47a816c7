// What holds for every world without chained rules.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "engine/hosting.h"
#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "support/property.h"
#include "support/test_world.h"

namespace tickwell::reference {
namespace {

using Crossing = std::tuple<std::uint64_t, Micros, std::string, bool, std::string>;

struct Outcome {
  std::vector<std::vector<double>> values;
  std::vector<Position> positions;
  std::vector<Crossing> crossings;
};

// Runs until `end` in random frames, while a viewer wanders about.
void RunUntil(TestWorld& world, Micros end, std::vector<Event>& events) {
  const int longest = PickOne<int>({200'000, 3'000'000, 100'000'000});
  while (world.time() < end) {
    world.PlaceViewer(Pick(-150, 150));
    Must(RunFrame(world, std::min<Micros>(Pick(0, longest), end - world.time())));
    events.insert(events.end(), world.events().begin(), world.events().end());
  }
}

// Spawns, and makes each write at its time. The last one must be to everyone, to catch them up.
Outcome RunInRandomFrames(const WorldConfig& config, const SpawnCommand& spawn,
                          const std::map<Micros, ModifyCommand>& writes) {
  TestWorld world(config);
  Must(Spawn(world, spawn));
  std::vector<Event> events;
  for (const auto& [time, write] : writes) {
    RunUntil(world, time, events);
    Must(Modify(world, write));
    events.insert(events.end(), world.events().begin(), world.events().end());
  }
  // The one stated exception.
  RC_PRE(std::ranges::count(events, EventType::kOutOfCuts, &Event::type) == 0);
  std::erase_if(events, [](const Event& event) {
    return event.type != EventType::kThreshold && event.type != EventType::kArrived;
  });
  const std::vector<EntityId> ids = Must(Query(world, {})).ids;

  Outcome outcome;
  for (const EntityId id : ids) {
    outcome.values.push_back(world.Get(id).attributes);
    outcome.positions.push_back(world.Get(id).position);
  }
  for (const Event& event : events) {
    outcome.crossings.emplace_back(ToNumber(event.id), event.time, event.threshold.text(),
                                   event.entered, event.cause_effect.text());
  }
  std::ranges::sort(outcome.crossings);
  return outcome;
}

TEST(UnchainedRules, GiveTheSameBitsAndEventTimesAtAnyFrameRateAndLod) {
  CheckProperty([] {
    WorldConfig with_lod = RandomConfig(Chaining::kNone);
    WorldConfig without_lod = with_lod;
    for (EntityConfig& entity : without_lod.entity_configs) entity.simulation_lod.reset();
    for (EntityConfig& entity : with_lod.entity_configs) {
      if (!entity.simulation_lod) continue;
      entity.simulation_lod->catch_up_on_write = true;
      // Freezing discards time on purpose.
      entity.simulation_lod->off.policy = PickOne<OffPolicy>({OffPolicy::kTick, OffPolicy::kDefer});
    }
    const SpawnCommand spawn = RandomSpawn(with_lod, 30);
    std::vector<EntityId> ids;
    for (std::uint64_t id = 1; id <= spawn.count; ++id) ids.push_back(EntityId{id});
    std::map<Micros, ModifyCommand> writes;
    for (int i = 0; i < 3; ++i) {
      ModifyCommand& write = writes[Pick(1, 20'000'000)] = RandomModify(with_lod, ids);
      write.skip_missing = true;
    }
    writes[25'000'000] = {.ids = ids, .skip_missing = true};

    const Outcome first = RunInRandomFrames(with_lod, spawn, writes);
    const Outcome second = RunInRandomFrames(without_lod, spawn, writes);
    RC_ASSERT(first.values == second.values);
    RC_ASSERT(first.positions == second.positions);
    RC_ASSERT(first.crossings == second.crossings);
  });
}

TEST(UnchainedRules, GiveTheSameBitsAtAnyFrameRateWhereInstantsCoincide) {
  CheckProperty(
      [] {
        const WorldConfig config = RandomWholeNumberConfig();
        const SpawnCommand spawn = RandomWholeNumberSpawn();
        const auto hash_after_frames = [&](std::uint32_t frames) {
          TestWorld world(config);
          Must(Spawn(world, spawn));
          const auto events =
              Must(Step(world, {12 * kSecond / frames, frames, /*with_all_events=*/true}));
          RC_PRE(std::ranges::count(events, EventType::kOutOfCuts, &Event::type) == 0);
          world.impl().tick = 0;
          return StateHash(world);
        };
        RC_ASSERT(hash_after_frames(1) == hash_after_frames(12));
      },
      100);
}

TEST(Regeneration, StaysWithinABillionthOfAPlainSumOverFrames) {
  CheckProperty([] {
    const double rate = Pick(-8'000, 8'000) / 997.0;
    const double scale = Pick(-100, 100) / 997.0;
    TestWorld world(ConfigWith(
        {{.target = "Health", .constant_rate = rate},
         {.target = "Pool",
          .constant_rate = rate,
          .rate_attribute = "Power",
          .rate_attribute_scale = scale},
         {.target = "Hunger", .rate_attribute = "Health", .rate_attribute_scale = scale}}));
    world.SpawnAt(0);
    double health = 50;
    double pool = 0;
    double hunger = 100;
    for (int frame = 0; frame < 300; ++frame) {
      const std::chrono::microseconds delta(Pick(0, 100'000));
      const double dt = std::chrono::duration<double>(delta).count();
      world.Advance(delta);
      health = std::clamp(health + rate * dt, 0.0, 100.0);
      pool += (rate + 8 * scale) * dt;
      hunger = std::clamp(hunger + health * scale * dt, 0.0, 100.0);
      RC_ASSERT(std::abs(world.Value("Health") - health) <= 1e-9);
      RC_ASSERT(std::abs(world.Value("Pool") - pool) <= 1e-9);
      RC_ASSERT(std::abs(world.Value("Hunger") - hunger) <= 1e-9);
    }
  });
}

}  // namespace
}  // namespace tickwell::reference
