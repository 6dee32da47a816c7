#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/hosting.h"
#include "engine/operations/lookahead.h"
#include "engine/world/world_impl.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

TEST(NextFrameOfSpan, IsAllOfItButForPulsesAndChainedRules) {
  const auto first_frame_of = [](const WorldConfig& config) {
    TestWorld world(config);
    world.SpawnAt(0);
    return NextFrameOfSpan(world, Us(24h), Us(24h));
  };
  EXPECT_EQ(first_frame_of(SwingingConfig()), Us(24h));
  EXPECT_EQ(first_frame_of(ConfigWith({{.target = "Power", .constant_rate = 1},
                                       {.target = "Pool", .rate_attribute = "Power"}})),
            Us(24h) / 2'048);
  WorldConfig pulsing = ConfigWith({{.target = "Health"}});
  pulsing.effects = {{.name = "fast", .every = Us(1ms), .add = {{"Pool", 1}}}};
  UnitOf(pulsing).effects = {"fast"};
  EXPECT_EQ(first_frame_of(pulsing), Us(24h));
  // Each of these pulses ends a run, so they make no series.
  pulsing.effects[0].add = {{"Health", 1}};
  EXPECT_THAT(first_frame_of(pulsing), testing::AllOf(testing::Gt(Us(99s)), testing::Le(Us(100s))));
}

TEST(NextChangeOfValues, IsTheNextUpdateOrIntervalUnlessAllAreAtRest) {
  const auto next_change_of = [](const RuleConfig& rule) {
    TestWorld world(ConfigWith({rule}));
    world.SpawnAt(0);
    world.Advance(1s);
    return NextChangeOfValues(std::as_const(world).impl().entities[kFirst]);
  };
  EXPECT_EQ(next_change_of({.target = "Health", .constant_rate = 1}), Us(1s) + 1);
  EXPECT_EQ(next_change_of({.target = "Health", .constant_rate = 1, .tick_interval = Us(5s)}),
            Us(5s));
  EXPECT_EQ(next_change_of({.target = "Health"}), kNever);
  EXPECT_EQ(next_change_of({.target = "Hunger", .constant_rate = 1}), kNever);
}

TEST(Lookahead, OfAFrozenEntityHasNoRateAndNoFlip) {
  WorldConfig config = LodConfigWith({{.target = "Health", .constant_rate = 1}});
  LodOf(config).off.policy = OffPolicy::kFreeze;
  UnitOf(config).thresholds = {
      {.name = "full", .attribute = "Health", .test = Comparison{Relation::kAtLeast, 100}}};
  TestWorld world(config);
  world.SpawnAt(0);
  EXPECT_EQ(world.Get().rules[0].rate, 0);
  EXPECT_EQ(world.Get().thresholds[0].flips_in, std::nullopt);

  world.PlaceViewer(0);
  world.Advance(1s);
  EXPECT_EQ(world.Get().rules[0].rate, 1);
  EXPECT_EQ(world.Get().thresholds[0].flips_in, Us(49s));
}

}  // namespace
}  // namespace tickwell
