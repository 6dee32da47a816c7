#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "support/test_world.h"

namespace tickwell {
namespace {

TEST(World, NamesItsSlots) {
  const TestWorld world(PoolLodConfig());
  EXPECT_THAT(world.attribute_names(), testing::ElementsAre("Health", "Hunger", "Pool", "Power"));
  EXPECT_EQ(world.FindAttribute("pool"), 2);
  EXPECT_EQ(world.FindAttribute("Mana"), std::nullopt);
}

TEST(World, ReadsOneAttributeAsOfItsLastUpdateOrProjected) {
  TestWorld world(PoolLodConfig());
  world.SpawnAt(25);
  world.Advance(1s);
  world.Advance(750ms);
  EXPECT_EQ(Must(world.ReadAttribute(kFirst, 2)), 1);
  EXPECT_EQ(Must(world.ReadAttribute(kFirst, 2, /*projected=*/true)), 1.75);
  EXPECT_THAT(world.ReadAttribute(kSecondId, 2), IsRefused(StatusCode::kNotFound, "2"));
  EXPECT_THAT(world.ReadAttribute(kFirst, 4), IsInvalid("slot", "4"));
}

TEST(World, RefusesToStepWhilePaused) {
  TestWorld world(PoolLodConfig());
  world.paused = true;
  EXPECT_THAT(Step(world, {}), IsRefused(StatusCode::kFailedPrecondition, "paused"));
}

TEST(World, StepGivesAllEventsOfAllItsFramesIfAsked) {
  TestWorld world(PoolLodConfig());
  world.SpawnAt(0);
  EXPECT_THAT(Must(Step(world, {.frames = 3, .with_all_events = true})),
              testing::ElementsAre(testing::Field(&Event::type, EventType::kTierChanged)));
}

TEST(World, KeepsWhatATransactionCannotUndoOutOfIt) {
  TestWorld world(PoolLodConfig());
  Problems problems;
  const Transaction transaction(world);
  EXPECT_THAT(Step(world, {}), IsRefused(StatusCode::kFailedPrecondition, "ransaction"));
  EXPECT_THAT(UpdateConfig(world, PoolLodConfig(), problems),
              IsRefused(StatusCode::kFailedPrecondition, "ransaction"));
  EXPECT_THROW(RunFrame(world, kSecond), std::logic_error);
  EXPECT_THROW(Transaction{world}, std::logic_error);
  EXPECT_EQ(world.tick, 0);
}

TEST(World, EventsOutlastAnyNumberOfNewConfigs) {
  TestWorld world(SwingingConfig());
  world.SpawnAt(0);
  const Event event = world.Advance(1s).at(0);
  for (const std::string name : {"first", "second", "third"}) {
    WorldConfig config = SwingingConfig();
    UnitOf(config).thresholds[0].name = name;
    Problems problems;
    Must(UpdateConfig(world, config, problems));
  }
  EXPECT_EQ(event.threshold->name, "up");
  EXPECT_EQ(event.kind->thresholds.at(0).name, "up");
}

}  // namespace
}  // namespace tickwell
