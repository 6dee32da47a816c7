#include <gmock/gmock.h>

#include <string>

#include "engine/instances.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

using testing::ElementsAre;

TestWorld WithOneEntity(const EffectConfig& effect) {
  TestWorld world(ConfigWithEffects({effect}));
  world.SpawnAt(0);
  return world;
}

TEST(Stacking, MergeTakesTheNewSourceAndKeepsItsProgress) {
  TestWorld world = WithOneEntity(Drip());
  Cast(world, "ann", {"drip", 2});
  world.Advance(2s);
  Cast(world, "bo", {"drip", 1, Us(1s)});
  EXPECT_THAT(InstancesOf(world), ElementsAre("bo x 2, 10s, at 2s"));
}

TEST(Stacking, PerSourceRefreshesOnlyThatSourcesInstanceInItsPlace) {
  TestWorld world = WithOneEntity(Drip(Stacking::kPerSource));
  Cast(world, "ann", {"drip", 3});
  world.Advance(1s);
  Cast(world, "bo", {"drip"});
  world.Advance(1s);
  Cast(world, "ann", {"drip", 2, Us(5s)});
  EXPECT_THAT(InstancesOf(world), ElementsAre("ann x 2, 5s, at 2s", "bo x 1, 11s, at 1s"));
}

TEST(Stacking, AWeakLongCastDoesNotProlongAStrongShortOne) {
  TestWorld world = WithOneEntity(
      {.name = "heal", .modifiers = {{"Health", 1, 1}}, .stacking = Stacking::kStrongest});
  world.Set(kFirst, "Health", 0);
  Cast(world, "ann", {"heal", 10, Us(5s)});
  Cast(world, "bo", {"heal", 1, Us(35s)});
  EXPECT_THAT(InstancesOf(world), ElementsAre("ann x 10, 5s", "bo x 1, 35s, dormant"));
  world.Advance(1min);
  EXPECT_EQ(world.Value("Health"), 80);
}

TEST(Stacking, WhoeverComesToTheFrontTakesOverTheProgress) {
  TestWorld world = WithOneEntity(Drip(Stacking::kStrongest));
  Cast(world, "ann", {"drip"});
  world.Advance(1s);
  Cast(world, "bo", {"drip", 5, Us(1s)});
  EXPECT_THAT(InstancesOf(world), ElementsAre("ann x 1, 11s, dormant", "bo x 5, 1s, at 1s"));
  world.Advance(1s);
  EXPECT_THAT(InstancesOf(world), ElementsAre("ann x 1, 10s, at 2s"));
}

TEST(Stacking, PastTheLimitTheWeakestGoesAndHandsOverItsProgress) {
  EffectConfig drip = Drip(Stacking::kIndependent);
  drip.max_instances = 2;
  TestWorld world = WithOneEntity(drip);
  Cast(world, "ann", {"drip", 2});
  Cast(world, "bo", {"drip", 2});
  world.Advance(1s);
  Cast(world, "too weak", {"drip", 1});
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 +drip too weak"));
  Cast(world, "cy", {"drip", 2});
  EXPECT_THAT(InstancesOf(world), ElementsAre("bo x 2, 11s, at 1s", "cy x 2, 12s, at 1s"));
  ASSERT_THAT(EffectEventsOf(world), ElementsAre("1 -drip ann", "1 +drip cy"));
  EXPECT_EQ(world.events()[0].cause_source.text(), "cy");
}

TEST(Stacking, AQueueMovesUpWhenOneLeavesAndDropsWhatDoesNotFit) {
  EffectConfig drip = Drip(Stacking::kQueue);
  drip.max_instances = 3;
  TestWorld world = WithOneEntity(drip);
  for (const char* source : {"ann", "bo", "cy", "di"}) Cast(world, source, {"drip"});
  world.Advance(2s);
  Must(Modify(world, {.ids = {kFirst}, .remove_sources = {"bo"}}));
  EXPECT_THAT(InstancesOf(world), ElementsAre("ann x 1, 10s, at 2s", "cy x 1, 22s, dormant"));
  Must(Modify(world, {.ids = {kFirst}, .remove_sources = {"ann"}}));
  EXPECT_THAT(InstancesOf(world), ElementsAre("cy x 1, 12s, at 2s"));
}

TEST(Stacking, AQueueOfCenturiesStaysInRangeAndSurvivesASnapshot) {
  const WorldConfig config = ConfigWithEffects({Drip(Stacking::kQueue)});
  TestWorld world(config);
  world.SpawnAt(0);
  for (int i = 0; i < 16; ++i) Cast(world, "", {"drip", 1, kMaxTime});
  EXPECT_EQ(world.Get().effects.back().time_left, kMaxTime);
  World restored = Must(SavedWorld(world).Restore(config));
  EXPECT_EQ(StateHash(restored), StateHash(world));
}

TEST(Sources, AreLimitedInLengthAndAnEmptyOneCannotBeRemoved) {
  TestWorld world = WithOneEntity(Drip());
  EXPECT_THAT(Modify(world, {.ids = {kFirst}, .source = std::string(129, 's')}),
              IsRefused(StatusCode::kResourceExhausted, "source", "128"));
  EXPECT_THAT(Modify(world, {.ids = {kFirst}, .remove_sources = {""}}),
              IsInvalid("remove_sources[0]"));
}

TEST(Sources, AreStoredOnceAndForgottenWhenUnused) {
  TestWorld world = WithOneEntity(Drip());
  for (int i = 0; i < 10'000; ++i) Cast(world, std::to_string(i), {"drip"});
  EXPECT_LT(world.impl().sources.bytes(), 300 * SourceTable::kBytesOfEntry);
  Must(Modify(world, {.ids = {world.SpawnAt(0)}, .apply_effects = {{"drip"}}, .source = "9999"}));
  EXPECT_EQ(world.Get().effects[0].source.text().data(),
            world.Get(kSecondId).effects[0].source.text().data());
}

class ReloadingInstances : public testing::Test {
 protected:
  ReloadingInstances() {
    Cast(world_, "ann", {"drip", 2});
    world_.Advance(2s);
    Cast(world_, "bo", {"drip"});
  }

  Result<std::vector<std::string>> Reload(bool accept_loss = false) {
    Problems problems;
    return UpdateConfig(world_, config_, problems, {.accept_loss = accept_loss});
  }

  WorldConfig config_ = ConfigWithEffects({Drip(Stacking::kIndependent)});
  TestWorld world_ = WithOneEntity(config_.effects[0]);
};

TEST_F(ReloadingInstances, KeepsThemAndAsMuchProgressAsFitsTheNewPeriod) {
  const std::uint64_t hash = StateHash(world_);
  Must(Reload());
  EXPECT_EQ(StateHash(world_), hash);
  config_.effects[0].every = Us(1500ms);
  Must(Reload());
  EXPECT_EQ(world_.Get().effects[0].progress, Us(1500ms) - 1);
}

TEST_F(ReloadingInstances, UnderAStackingWithLessRoomIsALoss) {
  config_.effects[0].stacking = Stacking::kMerge;
  EXPECT_THAT(Reload(), IsRefused(StatusCode::kFailedPrecondition, "`drip`", "entity 1"));
  Must(Reload(/*accept_loss=*/true));
  EXPECT_THAT(InstancesOf(world_), ElementsAre("bo x 2, 12s, at 2s"));
}

TEST_F(ReloadingInstances, AppliesAStartingEffectThatItAddsOnce) {
  UnitOf(config_).effects = {"drip"};
  Must(Reload());
  Must(Reload());
  EXPECT_THAT(InstancesOf(world_), ElementsAre("ann x 2, 10s, at 2s", "bo x 1, 12s", " x 1, 12s"));
}

TEST_F(ReloadingInstances, AStartingEffectThatPushesOneOutIsALoss) {
  config_.effects[0].max_instances = 2;
  UnitOf(config_).effects = {"drip"};
  EXPECT_THAT(Reload(), IsRefused(StatusCode::kFailedPrecondition, "`drip`", "entity 1"));
}

TEST_F(ReloadingInstances, DifferencesBetweenThemAreNamed) {
  TestWorld other(Must(SavedWorld(world_).Restore(config_)));
  Cast(other, "cy", {"drip"});
  Cast(world_, "di", {"drip"});
  EXPECT_THAT(Compare(world_, other).fields,
              ElementsAre(testing::FieldsAre(kFirst, "source of drip 3", "di", "cy")));
}

}  // namespace
}  // namespace tickwell
