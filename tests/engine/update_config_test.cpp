#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "support/property.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

using testing::ElementsAre;

Result<std::vector<std::string>> Reload(World& world, const WorldConfig& config,
                                        UpdateConfigOptions options = {}) {
  Problems problems;
  return UpdateConfig(world, config, problems, options);
}

class Reloading : public testing::Test {
 protected:
  Reloading() {
    Must(Spawn(world_, {.entity_config = "unit", .positions = {{{99}}}, .keys = {"alice"}}));
    world_.Advance(1500ms);
  }

  static WorldConfig Config() {
    WorldConfig config =
        LodConfigWith({{.target = "Health", .constant_rate = 2},
                       {.target = "Pool", .constant_rate = 1, .tick_interval = Us(1s)}});
    UnitOf(config).thresholds = {{"high", "Health", Comparison{Relation::kAbove, 52}}};
    config.effects = {{"hit", Us(5s), std::nullopt, {{"Health", 0}}}};
    return config;
  }

  WorldConfig config_ = Config();
  TestWorld world_{config_};
};

TEST_F(Reloading, NewRatesAndDistancesLeaveEntitiesWhereTheyAre) {
  const double* const cell = &world_.impl().entities[kFirst].row()[kIdColumn];
  config_.regeneration_profiles[0].rules[0].constant_rate = 10;
  LodOf(config_).low.distance = 200;
  const std::uint64_t hash = StateHash(world_);
  Must(Reload(world_, config_, {.dry_run = true}));
  EXPECT_EQ(StateHash(world_), hash);
  Must(Reload(world_, config_));
  EXPECT_EQ(&world_.impl().entities[kFirst].row()[kIdColumn], cell);
  world_.Frame(0s);
  EXPECT_EQ(world_.Get().tier, Tier::kLow);
}

TEST_F(Reloading, AppliesOwedTimeUnderTheOldRulesAndThenSwitches) {
  config_.regeneration_profiles[0].rules[0].constant_rate = 10;
  Must(Reload(world_, config_));
  ASSERT_EQ(world_.events().size(), 1);
  EXPECT_EQ(world_.events()[0].threshold.text(), "high");
  EXPECT_EQ(world_.events()[0].time, 1'000'001);
  EXPECT_EQ(world_.Value("Health"), 53);
  world_.Advance(500ms);
  EXPECT_EQ(world_.Value("Health"), 58);
  EXPECT_EQ(world_.Value("Pool"), 2);
}

TEST_F(Reloading, MatchesAttributesByNameAndStartsNewOnesAtTheirInitial) {
  world_.Apply({"hit"});
  config_.schemas.combat->push_back(config_.schemas.vital->front());
  config_.schemas.combat->back().name = "HEALTH";
  config_.schemas.vital->front() = {.name = "Mana", .initial = 7};
  config_.effects.insert(config_.effects.begin(), {"new"});
  config_.entity_configs.insert(config_.entity_configs.begin(), {.name = "new"});
  Must(Reload(world_, config_));
  const EntityInfo alice = Must(GetEntities(world_, {.keys = {"alice"}})).entities.at(0);
  EXPECT_THAT(alice.attributes, ElementsAre(7, 100, 1, 53, 8));
  EXPECT_EQ(alice.effects.at(0).name.text(), "hit");
  EXPECT_EQ(alice.rules[0].rate, 0);
  EXPECT_EQ(world_.SpawnAt(0), kSecondId);
}

TEST_F(Reloading, RaisesAnEventWhereAThresholdsTruthChanges) {
  world_.Set(kFirst, "Health", 60);
  UnitOf(config_).thresholds[0].test->limit = 70;
  Must(Reload(world_, config_));
  ASSERT_EQ(world_.events().size(), 1);
  EXPECT_FALSE(world_.events()[0].entered);
  EXPECT_EQ(world_.events()[0].key.text(), "alice");
}

TEST_F(Reloading, ReclassifiesUnderTheNewDistances) {
  LodOf(config_).low.distance = 100;
  Must(Reload(world_, config_));
  world_.Frame(0s);
  EXPECT_EQ(world_.Get().tier, Tier::kLow);
}

TEST_F(Reloading, RefusesToLoseDataUnlessThatIsAccepted) {
  world_.Apply({"hit"});
  Must(PinLod(world_, {{kFirst}, Tier::kLow}));
  const std::uint64_t before = StateHash(world_);
  config_.schemas.support->clear();
  config_.schemas.vital->front().max = 51;
  config_.effects.clear();
  UnitOf(config_).simulation_lod.reset();
  EXPECT_THAT(
      Reload(world_, config_),
      IsRefused(StatusCode::kFailedPrecondition, "attribute `Power` is dropped from entity 1",
                "bounds of `Health`", "effect `hit`", "pin", "accept_loss"));
  EXPECT_THAT(Must(Reload(world_, config_, {.dry_run = true, .accept_loss = true})),
              testing::SizeIs(4));
  EXPECT_EQ(StateHash(world_), before);
  Must(Reload(world_, config_, {.accept_loss = true}));
  EXPECT_THAT(world_.Get().attributes, ElementsAre(51, 100, 1));
}

TEST_F(Reloading, CountsAWeakenedEffectAsALoss) {
  world_.Apply({"hit", 5});
  config_.effects[0].max_strength = 1;
  EXPECT_THAT(Reload(world_, config_),
              IsRefused(StatusCode::kFailedPrecondition, "`max_strength` of `hit`"));
}

TEST_F(Reloading, WakesAValueThatRestsAtAThresholdThatMoved) {
  UnitOf(config_).thresholds = {
      {"high", "Health", Comparison{Relation::kAtLeast, 60}, {{"Health", -1}}}};
  Must(Reload(world_, config_));
  world_.Advance(1h);
  UnitOf(config_).thresholds[0].test->limit = 30;
  Must(Reload(world_, config_));
  world_.Advance(1h);
  EXPECT_NEAR(world_.Value("Health"), 30, 1e-5);
}

TEST_F(Reloading, NeverLosesEntities) {
  WorldConfig renamed = config_;
  UnitOf(renamed).name = "other";
  EXPECT_THAT(Reload(world_, renamed, {.accept_loss = true}),
              IsRefused(StatusCode::kFailedPrecondition, "`unit` is gone"));
  UnitOf(config_).thresholds[0].despawn = true;
  EXPECT_THAT(Reload(world_, config_, {.accept_loss = true}),
              IsRefused(StatusCode::kFailedPrecondition, "`high` would despawn"));
  Must(Despawn(world_, {{kFirst}}));
  Must(Reload(world_, renamed));
}

TEST(Reload, OfTheSameConfigOnlyCatchesEveryoneUp) {
  using reference::Pick;
  CheckProperty([] {
    WorldConfig config = reference::RandomConfig(reference::Chaining::kAllowed);
    for (EntityConfig& entity : config.entity_configs) {
      if (entity.simulation_lod) entity.simulation_lod->catch_up_on_write = true;
    }
    config.viewers = {{"v"}};
    config.entities = {reference::RandomSpawn(config, 40), reference::RandomSpawn(config, 40)};
    TestWorld reloaded(config);
    TestWorld caught_up(config);
    const ModifyCommand everyone{.ids = Must(Query(reloaded, {})).ids, .skip_missing = true};
    const ModifyCommand write = reference::RandomModify(config, everyone.ids);
    const std::chrono::microseconds delta(Pick(0, 900'000));
    for (TestWorld* world : {&reloaded, &caught_up}) {
      Must(Modify(*world, write));
      world->Advance(delta, 5);
    }
    Must(Reload(reloaded, config));
    Must(Modify(caught_up, everyone));
    RC_ASSERT(reloaded.events().size() == caught_up.events().size());
    for (TestWorld* world : {&reloaded, &caught_up}) {
      world->PlaceViewer(30, "v");
      world->Advance(delta, 9);
    }
    RC_ASSERT(StateHash(reloaded) == StateHash(caught_up));
  });
}

}  // namespace
}  // namespace tickwell
