// The reference model checks what actions compute. These are the cases that it leaves out.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/instances.h"

namespace tickwell {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Comparison kAtLeastOne{Relation::kAtLeast, 1};

// Every second, it has an even chance to gain 1 Pool.
WorldConfig LootConfig() {
  WorldConfig config = ConfigWithEffects(
      {{.name = "forage", .every = kSecond, .on_pulse = {{.chance = 0.5, .add = {{"Pool", 1}}}}}});
  UnitOf(config).effects = {"forage"};
  return config;
}

WorldConfig WithThreshold(ThresholdConfig threshold, double rate = 0) {
  WorldConfig config = ConfigWith({{.target = "Pool", .constant_rate = rate}});
  UnitOf(config).thresholds = {std::move(threshold)};
  return config;
}

Status Check(const ActionConfig& action) {
  return ProblemsOf(ConfigWithEffects({{.name = "e", .on_end = {action}}})).ToStatus();
}

std::size_t CountOf(const World& world, EventType type) {
  std::size_t count = 0;
  for (const Event& event : world.events()) count += event.type == type ? event.count : 0;
  return count;
}

TEST(Actions, ApplicationsComeAfterEndsAndBeforeFlipsWithTheirCause) {
  WorldConfig config =
      ConfigWithEffects({{.name = "boom"},
                         {.name = "fuse",
                          .duration = kSecond,
                          .on_end = {{.add = {{"Pool", 1}}, .apply_effects = {{"boom"}}}}}});
  UnitOf(config).thresholds = {{"up", "Pool", kAtLeastOne}};
  TestWorld world(config);
  world.SpawnAt(0);
  Cast(world, "ann", {"fuse"});
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 +fuse ann"));
  world.Advance(5s);
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 -fuse ann", "1 +boom ann"));
  ASSERT_EQ(world.events().size(), 3);
  EXPECT_EQ(world.events()[1].cause_effect, "fuse");
  EXPECT_EQ(world.events()[2].threshold, "up");
}

TEST(Actions, RecordsOfEarlierFormatVersionsRaiseNoApplications) {
  TestWorld world(ConfigWithEffects({Drip()}));
  SwitchFormatVersion(world, 2);
  world.SpawnAt(0);
  world.Apply({"drip"});
  EXPECT_THAT(world.events(), IsEmpty());
}

TEST(Actions, ThoseThatAreDroppedAreReported) {
  const ActionConfig forever{
      .require = {{"Pool", kAtLeastOne}}, .add = {{"Power", 1}}, .repeat = true};
  TestWorld world(WithThreshold(
      {.name = "up", .attribute = "Pool", .test = kAtLeastOne, .on_enter = {forever}}, 1));
  world.SpawnAt(0, 2);
  world.Add(kFirst, "Pool", 1);
  EXPECT_EQ(CountOf(world, EventType::kOutOfCuts), 1);
  world.Advance(2s);
  EXPECT_EQ(CountOf(world, EventType::kOutOfCuts), 1);
  EXPECT_EQ(world.Value("Power", kFirst), 8 + 257);
  EXPECT_EQ(world.Value("Power", kSecondId), 8 + 257);
}

TEST(Actions, AnEffectThatRenewsItselfRaisesBoundedEvents) {
  TestWorld world(ConfigWithEffects(
      {{.name = "tick", .duration = Us(1ms), .on_end = {{.apply_effects = {{"tick"}}}}}}));
  world.SpawnAt(0);
  world.Apply({"tick"});
  world.Advance(100s);
  EXPECT_LT(world.events().size(), 17'000);
  EXPECT_EQ(CountOf(world, EventType::kEffectApplied), 100'000);
  EXPECT_EQ(CountOf(world, EventType::kEffectEnded), 100'000);
}

TEST(Actions, OnAnEntityWithoutAttributesOnlyChangeEffects) {
  WorldConfig config =
      ConfigWithEffects({{.name = "a",
                          .duration = kSecond,
                          .on_end = {{.set = {{"Pool", 1, "Power"}}, .apply_effects = {{"b"}}}}},
                         {.name = "b"}});
  config.entity_configs = {{.name = "unit", .effects = {"a"}}};
  TestWorld world(config);
  world.SpawnAt(0);
  world.Advance(2s);
  EXPECT_EQ(world.Get().effects.at(0).name, "b");
}

TEST(Dice, FollowTheSeed) {
  const auto pools_with = [](std::uint64_t seed) {
    WorldConfig config = LootConfig();
    config.seed = seed;
    TestWorld world(config);
    world.SpawnAt(0, 4);
    world.Advance(10'000s);
    return Must(Query(world, {.attributes = {{"Pool"}}})).columns[0].values;
  };
  EXPECT_EQ(pools_with(1), pools_with(1));
  EXPECT_NE(pools_with(1), pools_with(2));
  EXPECT_THAT(pools_with(1), testing::Each(testing::DoubleNear(5'000, 200)));
}

TEST(Dice, SurviveAVisitToAWorldWhereNothingRolls) {
  const WorldConfig config = LootConfig();
  WorldConfig hub_config = config;
  hub_config.effects[0].on_pulse[0].chance.reset();
  TestWorld home(config);
  const EntityId traveller = home.SpawnAt(0, 7) + 6;
  home.Advance(100s);

  TestWorld hub(hub_config);
  Must(ImportEntities(hub, ExportOf(home, config, {traveller}), {}));
  hub = TestWorld(Must(SavedWorld(hub).Restore(hub_config)));
  TestWorld abroad(config);
  Must(ImportEntities(abroad, ExportOf(hub, hub_config, {kFirst}), {}));
  for (int second = 0; second < 50; ++second) {
    home.Advance(1s);
    abroad.Advance(1s);
    ASSERT_EQ(abroad.Value("Pool"), home.Value("Pool", traveller));
  }
}

TEST(Dice, ThatDifferAreFoundByCompare) {
  WorldConfig config = LootConfig();
  config.effects[0].on_pulse[0].chance = 0;
  TestWorld world(config);
  TestWorld other(config);
  world.SpawnAt(0);
  world.Advance(1s);
  other.Advance(1s);
  other.SpawnAt(0);
  EXPECT_THAT(Compare(world, other).fields,
              testing::Contains(testing::Field(&Difference::field, "its rolls")));
}

TEST(Reductions, KeepTheSourceTheEndAndTheProgress) {
  TestWorld world(ConfigWithEffects({Drip(Stacking::kIndependent)}));
  world.SpawnAt(0);
  for (const char* source : {"ann", "bo", "cy"}) {
    Cast(world, source, {"drip", 0.3});
    world.Advance(1s);
  }
  Must(Modify(world, {.ids = {kFirst}, .source = "thief", .reduce_effects = {{"drip", 0.4}}}));
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 -drip ann"));
  EXPECT_THAT(InstancesOf(world), ElementsAre("bo x 0.2, 10s, at 2s", "cy x 0.3, 11s, at 1s"));
  Must(Modify(world, {.ids = {kFirst}, .reduce_effects = {{.name = "drip", .instances = 1}}}));
  EXPECT_THAT(InstancesOf(world), ElementsAre("cy x 0.3, 11s, at 1s"));
  EXPECT_THAT(Modify(world, {.ids = {kFirst}, .reduce_effects = {{"drip"}}}),
              IsInvalid("reduce_effects[0]", "one amount"));
  EXPECT_THAT(Modify(world, {.ids = {kFirst}, .reduce_effects = {{"drip", -1}}}),
              IsInvalid("reduce_effects[0].strength"));
}

TEST(Import, AnElixirWaitsWhileAPenaltyRunsOut) {
  EffectConfig elixir = Drip();
  elixir.modifiers = {{.target = "Health", .rate_bonus = 1}, {.target = "Power", .value_bonus = 2}};
  elixir.pause_offline = true;
  const WorldConfig config = ConfigWithEffects({elixir, {.name = "penalty", .duration = Us(1min)}});
  TestWorld home(config);
  home.SpawnAt(0);
  Cast(home, "ann", {"drip"});
  home.Apply({"penalty"});
  home.Advance(4s);

  TestWorld abroad(config);
  Must(ImportEntities(abroad, ExportOf(home, config, {kFirst}), {Us(8h)}));
  EXPECT_THAT(InstancesOf(abroad), ElementsAre("ann x 1, 8s, at 1s"));
  EXPECT_EQ(abroad.Get().attributes, home.Get().attributes);
  abroad.Advance(1min);
  EXPECT_EQ(abroad.Value("Pool"), 4);
  EXPECT_EQ(abroad.Value("Health"), 62);
}

TEST(Import, CanAcceptClampingAndNoOtherLoss) {
  const WorldConfig config = ConfigWithEffects({Drip()});
  TestWorld home(config);
  home.SpawnAt(0, 2);
  home.Set(kFirst, "Health", 90);
  home.Apply({"drip"}, kSecondId);
  WorldConfig lower = ConfigWithEffects({});
  lower.schemas.vital->front().max = 70;
  TestWorld abroad(lower);
  const World clamped = ExportOf(home, config, {kFirst});
  EXPECT_THAT(ImportEntities(abroad, clamped, {}),
              IsRefused(StatusCode::kFailedPrecondition, "`accept_clamping`"));
  EXPECT_THAT(ImportEntities(abroad, ExportOf(home, config, {kFirst, kSecondId}),
                             {.accept_clamping = true}),
              IsRefused(StatusCode::kFailedPrecondition, "`drip` is dropped", "`accept_loss`"));
  EXPECT_THAT(Must(ImportEntities(abroad, clamped, {.accept_clamping = true})).losses,
              ElementsAre(HasSubstr("Health")));
  EXPECT_EQ(abroad.Value("Health"), 70);
}

TEST(Effects, TheLastOfTheMostAllowedWorksAsTheFirstDoes) {
  std::vector<EffectConfig> effects(kMaxEffects, Drip(Stacking::kPerSource));
  for (std::size_t i = 0; i < effects.size(); ++i) effects[i].name += std::to_string(i);
  WorldConfig config = ConfigWithEffects(effects);
  TestWorld world(config);
  world.SpawnAt(0);
  for (const EffectConfig& effect : effects)
    world.Apply({effect.name, effect.name == "drip4095" ? 1e4 : 1});
  world = TestWorld(Must(SavedWorld(world).Restore(config)));
  world.Advance(3s);
  EXPECT_EQ(world.Value("Pool"), 14'095);
  EXPECT_EQ(world.Get().effects.back().name, "drip4095");
  config.effects.push_back(Drip());
  EXPECT_THAT(ProblemsOf(config).ToStatus(), IsRefused(StatusCode::kResourceExhausted, "4096"));
}

TEST(ActionConfigs, EachErrorNamesItsFieldAndAWayOut) {
  EXPECT_THAT(Check({.chance = 25}), IsInvalid("effects[0].on_end[0].chance", "0 to 1"));
  EXPECT_THAT(Check({.repeat = true}), IsInvalid("on_end[0].repeat", "add a `require`"));
  EXPECT_THAT(Check({.set = {{"Pol", 1}}}), IsInvalid("on_end[0].set[0].attribute", "`Pool`"));
  EXPECT_THAT(Check({.remove_effects = {"f"}}), IsInvalid("on_end[0].remove_effects[0]", "`e`"));
  EXPECT_THAT(Check({.apply_effects = {{"e", 1, 999}}}),
              IsInvalid("on_end[0].apply_effects[0]", "1ms"));
  EXPECT_THAT(ProblemsOf(ConfigWithEffects({{.name = "e", .on_pulse = {{}}}})).ToStatus(),
              IsInvalid("on_pulse", "`every`"));
  EXPECT_THAT(ProblemsOf(WithThreshold({.name = "t",
                                        .attribute = "Pool",
                                        .test = kAtLeastOne,
                                        .despawn = true,
                                        .on_exit = {{}}}))
                  .ToStatus(),
              IsInvalid("thresholds[0].on_exit", "remove `despawn`"));
  const EffectConfig waits{.name = "e",
                           .conditions = {{"Health", Comparison{Relation::kEquals, 1}}}};
  EXPECT_THAT(ProblemsOf(ConfigWithEffects({waits})).ToStatus(),
              IsInvalid("while[0].equals", "`at_least`"));
}

TEST(ActionConfigs, WarnOfChatterButNotOfAClockThatWraps) {
  const auto warnings_of = [](ActionConfig on_enter, ActionConfig on_exit, double rate) {
    WorldConfig config = WithThreshold({.name = "up",
                                        .attribute = "Pool",
                                        .test = kAtLeastOne,
                                        .on_enter = {std::move(on_enter)},
                                        .on_exit = {std::move(on_exit)}},
                                       rate);
    config.effects = {{.name = "drain", .modifiers = {{.target = "Pool", .rate_bonus = -5}}}};
    return ProblemsOf(config).Warnings();
  };
  const auto chatters =
      ElementsAre(AllOf(HasSubstr("thresholds[0].on_enter"), HasSubstr("chatters")));
  EXPECT_THAT(warnings_of({.set = {{"Pool", 0}}}, {.set = {{"Pool", 1}}}, 0), chatters);
  EXPECT_THAT(warnings_of({.add = {{"Pool", -1e-6}}}, {}, 1), chatters);
  EXPECT_THAT(warnings_of({.apply_effects = {{"drain"}}}, {.remove_effects = {"drain"}}, 1),
              chatters);
  EXPECT_THAT(warnings_of({.set = {{"Pool", 0}}}, {}, 1), IsEmpty());
}

}  // namespace
}  // namespace tickwell
