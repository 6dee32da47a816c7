#include <gmock/gmock.h>

#include <cmath>
#include <memory>

#include "engine/config/compile.h"
#include "engine/world/world_impl.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

TEST(Per, MakesOnePointInFiveMinutesAWholePointAndLeavesBonusesPerSecond) {
  WorldConfig config = ConfigWith(
      {{.target = "Pool", .constant_rate = 1, .tick_interval = Us(5min), .per = Us(5min)}});
  config.effects = {{"boost", Us(5min), {}, {{"Pool", 1, 2}}}};
  TestWorld world(config);
  world.SpawnAt(0);
  world.Advance(35min);
  EXPECT_EQ(world.Value("Pool"), 7);
  EXPECT_EQ(world.Get().rules[0].rate, 1.0 / 300);
  world.Apply({"boost"});
  world.Advance(1min, 10);
  EXPECT_EQ(world.Value("Pool"), 609);
}

TEST(Rule, ConstantRateAddsRateTimesElapsedSeconds) {
  TestWorld world(ConfigWith({{.target = "Health", .constant_rate = 5}}));
  world.SpawnAt(0);
  world.Advance(1500ms);
  EXPECT_EQ(world.Value("Health"), 57.5);
}

TEST(Rule, RateAttributeTimesItsScaleAddsToTheRate) {
  TestWorld world(ConfigWith({{.target = "Health",
                               .constant_rate = 2,
                               .rate_attribute = "Power",
                               .rate_attribute_scale = 0.25}}));
  world.SpawnAt(0);
  world.Advance(2s);
  EXPECT_EQ(world.Value("Health"), 58);
  EXPECT_EQ(world.Get().rules[0].rate, 4);
}

TEST(Rule, RateAttributeCountsOnlyWhenItsUseIsEnabled) {
  TestWorld world(ConfigWith({{.target = "Health",
                               .constant_rate = 2,
                               .use_rate_attribute = false,
                               .rate_attribute = "Power"}}));
  world.SpawnAt(0);
  world.Advance(1s);
  EXPECT_EQ(world.Value("Health"), 52);
}

TEST(Rule, NegativeTotalRateIsDegeneration) {
  TestWorld world(ConfigWith({{.target = "Hunger",
                               .constant_rate = 7,
                               .rate_attribute = "Power",
                               .rate_attribute_scale = -1}}));
  world.SpawnAt(0);
  world.Advance(3s);
  EXPECT_EQ(world.Value("Hunger"), 97);
}

TEST(Rule, ClampedTargetStaysWithinItsMinimumAndMaximum) {
  TestWorld world(ConfigWith(
      {{.target = "Health", .constant_rate = 5}, {.target = "Hunger", .constant_rate = -5}}));
  world.SpawnAt(0);
  world.Advance(1h);
  EXPECT_EQ(world.Value("Health"), 100);
  EXPECT_EQ(world.Value("Hunger"), 0);
}

TEST(Rule, TargetWithoutClampingPassesItsMaximum) {
  WorldConfig config = ConfigWith({{.target = "Health", .constant_rate = 5}});
  config.schemas.vital->front().clamp = false;
  TestWorld world(config);
  world.SpawnAt(0);
  world.Advance(20s);
  EXPECT_EQ(world.Value("Health"), 150);
}

TEST(Rule, RunawayGrowthSaturates) {
  TestWorld world(
      ConfigWith({{.target = "Power", .rate_attribute = "Power", .rate_attribute_scale = 1e30}}));
  world.SpawnAt(0);
  world.Advance(1s, 20);
  EXPECT_EQ(world.Value("Power"), 1e40);
}

TEST(Rule, MultiplyAndAddRoundSeparately) {
  TestWorld world(ConfigWith({{.target = "Pool",
                               .constant_rate = -1,
                               .rate_attribute = "Power",
                               .rate_attribute_scale = 0.1}}));
  world.Set(world.SpawnAt(0), "Power", 10);
  world.Advance(1s);
  ASSERT_NE(std::fma(10, 0.1, -1), 0);
  EXPECT_EQ(world.Value("Pool"), 0);
}

TEST(Rule, SeesWhatEarlierRulesWroteInTheSameUpdate) {
  TestWorld world(ConfigWith(
      {{.target = "Pool", .constant_rate = 1}, {.target = "Health", .rate_attribute = "Pool"}}));
  world.SpawnAt(0);
  world.Advance(2s);
  EXPECT_EQ(world.Value("Health"), 54);
}

TEST(Rule, SamplesALaterRulesTargetAsOfThePreviousUpdate) {
  TestWorld world(ConfigWith(
      {{.target = "Health", .rate_attribute = "Pool"}, {.target = "Pool", .constant_rate = 1}}));
  world.SpawnAt(0);
  world.Advance(2s);
  EXPECT_EQ(world.Value("Health"), 50);
  world.Advance(1s);
  EXPECT_EQ(world.Value("Health"), 52);
}

TEST(Regeneration, IsOptIn) {
  WorldConfig config = ConfigWith({{.target = "Health", .constant_rate = 5}});
  UnitOf(config).regeneration.reset();
  TestWorld world(config);
  world.SpawnAt(0);
  world.Advance(1s);
  EXPECT_EQ(world.Value("Health"), 50);
}

TEST(TickInterval, ZeroAppliesTheRuleOnEveryFrame) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 1e6}}));
  world.SpawnAt(0);
  world.Advance(1us);
  EXPECT_EQ(world.Value("Pool"), 1);
}

TEST(TickInterval, AppliesAllCompleteIntervalsInOneUpdate) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 10, .tick_interval = Us(2s)}}));
  world.SpawnAt(0);
  world.Advance(1999ms);
  EXPECT_EQ(world.Value("Pool"), 0);
  world.Advance(5s);
  EXPECT_EQ(world.Value("Pool"), 60);
}

TEST(TickInterval, KeepsTheRemainderAcrossFramesOfAnyLength) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 1, .tick_interval = Us(1s)}}));
  world.SpawnAt(0);
  world.Advance(700ms);
  world.Advance(600ms);
  EXPECT_EQ(world.Get().rules[0].remainder, Us(300ms));
  world.Advance(700ms);
  EXPECT_EQ(world.Value("Pool"), 2);
}

TEST(TickInterval, SamplesTheRateAttributeWhenTheIntervalCompletes) {
  TestWorld world(
      ConfigWith({{.target = "Pool", .rate_attribute = "Power", .tick_interval = Us(1s)}}));
  world.SpawnAt(0);
  world.Advance(900ms);
  world.Set(kFirst, "Power", 20);
  world.Advance(100ms);
  EXPECT_EQ(world.Value("Pool"), 20);
}

TEST(TickInterval, IsTimedPerEntityThoughTheProfileIsShared) {
  TestWorld world(ConfigWith({{.target = "Pool", .constant_rate = 1, .tick_interval = Us(10s)}}));
  world.SpawnAt(0);
  world.Advance(7s);
  world.SpawnAt(0);
  world.Advance(4s);
  EXPECT_EQ(world.Value("Pool", kFirst), 10);
  EXPECT_EQ(world.Value("Pool", kSecondId), 0);
}

// No call can make the states below, so the tests reach into the engine.

TEST(BadState, RuleWithAnInvalidSlotIsIgnored) {
  Problems problems;
  CompiledConfig compiled = Compile(ConfigWith({{.target = "Pool", .constant_rate = 1},
                                                {.target = "Health", .rate_attribute = "Power"},
                                                {.target = "Hunger", .constant_rate = -1}}),
                                    problems)
                                .value();
  Archetype& kind = compiled.archetypes[0];
  kind.rules[0].target = 99;
  kind.rules[1].rate_attribute = 99;
  LayOut(kind, {}, AttributeCatalog());
  TestWorld world(World(std::make_unique<WorldImpl>(std::move(compiled), WorldOptions())));
  world.SpawnAt(0);
  world.Advance(1s);
  EXPECT_THAT(world.Get().attributes, testing::ElementsAre(50, 99, 0, 8));
}

TEST(BadState, NonFiniteRateAttributeLeavesTheTargetAsItIs) {
  for (const double poison : {std::nan(""), kInfinity, -kInfinity}) {
    TestWorld world(
        ConfigWith({{.target = "Health", .constant_rate = 1, .rate_attribute = "Power"}}));
    world.impl().entities[world.SpawnAt(0)].row().attribute(3) = poison;
    world.Advance(1s);
    EXPECT_EQ(world.Value("Health"), 50);
    EXPECT_EQ(Must(Summarize(world, {.attributes = {{"Health"}}})).attributes[0].mean, 50);
  }
}

TEST(BadState, NonFiniteSourceDoesNotSpreadAlongAChain) {
  TestWorld world(ConfigWith({{.target = "Health", .constant_rate = 1, .rate_attribute = "Pool"},
                              {.target = "Pool", .rate_attribute = "Pool"}}));
  world.impl().entities[world.SpawnAt(0)].row().attribute(2) = std::nan("");
  world.Advance(1s);
  EXPECT_EQ(world.Value("Health"), 50);
}

}  // namespace
}  // namespace tickwell
