// The reference model checks what auras compute. These check their events, their costs and their
// configs.
#include <gmock/gmock.h>

#include <cstddef>
#include <string>
#include <vector>

#include "engine/instances.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// `fire` grants `warm`, under which Pool gains its strength each second.
WorldConfig FireConfig(AuraConfig aura = {.radius = 5}) {
  WorldConfig config = ConfigWith({{.target = "Pool"}});
  aura.effect = "warm";
  config.effects = {{.name = "fire", .aura = aura},
                    {.name = "warm", .modifiers = {{.target = "Pool", .rate_bonus = 1}}}};
  UnitOf(config).movement = MovementTrait();
  return config;
}

std::vector<EntityId> IdsOf(const World& world) { return Must(Query(world, {})).ids; }

void Patrol(TestWorld& world, std::vector<EntityId> ids, double length) {
  Must(Walk(world, {std::move(ids),
                    {.waypoints = {{{{length}}}, {{{0}}}}, .loop = true, .relative = true}}));
}

// Returns in how many slices.
int RunInSlices(World& world, Micros delta, std::size_t free_bytes = SIZE_MAX / 4) {
  for (int slices = 1;; ++slices) {
    const Slice slice(world, free_bytes, nullptr);
    const Status outcome = RunFrame(world, delta).status();
    if (IsUnfinished(outcome)) continue;
    Must(outcome);
    return slices;
  }
}

TEST(Auras, RaiseEventsWithTheCarriersSourceOrKeyOrId) {
  TestWorld world(FireConfig());
  world.SpawnAt(0, 2);
  Must(Spawn(world, {.entity_config = "unit", .positions = {{{3}}}, .keys = {"hearth"}}));
  world.Apply({"fire"});
  world.Advance(1s);
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("2 +warm 1", "3 +warm 1"));
  world.Apply({"fire", 2}, EntityId{3});
  world.Advance(1s);
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 +warm hearth", "2 +warm hearth"));
  Cast(world, "ann", {"fire", 3});
  world.MoveTo(kSecondId, 99);
  world.Advance(1s);
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("2 -warm hearth", "3 +warm ann"));
  EXPECT_EQ(world.events()[0].time, Us(2s));
  EXPECT_EQ(world.events()[0].tick, 3);
}

TEST(Auras, WithoutARadiusRaiseNoEvents) {
  TestWorld world(FireConfig({}));
  world.SpawnAt(0, 3);
  world.Apply({"fire", 1, Us(2s)});
  world.Advance(5s);
  EXPECT_EQ(world.Value("Pool", kSecondId), 2);
  EXPECT_THAT(EffectEventsOf(world), ElementsAre("1 -fire "));
}

TEST(Auras, CostNoBeatWhileNobodyCanCrossAnEdge) {
  TestWorld world(FireConfig());
  world.SpawnAt(0, 500);
  world.Apply({"fire"});
  const EntityId far = world.SpawnAt(3'000);
  Patrol(world, {far}, 40);
  EXPECT_EQ(world.Frame(1s).beats, 1);
  world.Add(kSecondId, "Health", -5);
  EXPECT_LE(world.Frame(8h).beats, 1);
  EXPECT_EQ(world.Frame(8h).beats, 0);
  EXPECT_EQ(world.Value("Pool", kSecondId), 16 * 3'600 + 1);
}

TEST(Auras, CheckAWalkerOnlyAtEdgesAndTurns) {
  TestWorld world(FireConfig());
  world.SpawnAt(0);
  world.Apply({"fire"});
  Patrol(world, {world.SpawnAt(-10)}, 10);
  const FrameStats stats = world.Frame(2'000s);
  // Each of its 100 laps has two turns and two crossings, which fall on beats.
  EXPECT_LT(stats.beats, 800);
  EXPECT_NEAR(world.Value("Pool", kSecondId), 1'010, 0.01);
}

TEST(Auras, ACrowdOfCarriersOnOneSpotCostsAFewChecksEach) {
  for (const AuraConfig& aura :
       {AuraConfig{.radius = 5}, AuraConfig{.radius = 5, .other = "Power"}}) {
    TestWorld world(FireConfig(aura));
    world.SpawnAt(0, 5'000);
    world.Frame(1s);
    std::vector<EntityId> ids = IdsOf(world);
    ids.resize(2'000);
    Must(Modify(world, {.ids = ids, .apply_effects = {{"fire"}}}));
    EXPECT_LT(world.Frame(1s).aura_checks, 5 * 5'000);
    EXPECT_EQ(world.Value("Pool", EntityId{5'000}), aura.other.empty() ? 1 : 0);
  }
}

class LongFrame : public testing::Test {
 protected:
  LongFrame() {
    for (TestWorld* world : {&plain_, &sliced_}) {
      Must(
          Spawn(*world,
                {.entity_config = "unit", .count = 300, .scatter = {.position = {Range{0, 900}}}}));
      Patrol(*world, IdsOf(*world), 30);
      for (std::uint64_t id = 1; id < 300; id += 10) world->Apply({"fire"}, EntityId{id});
      Must(UpdateViewers(*world, {.set = {{.name = "eye", .follow = kSecondId}}}));
    }
  }

  // Those that have been warm for five minutes are gone.
  static WorldConfig Config() {
    WorldConfig config = FireConfig();
    config.effects[0].every = Us(7s);
    config.effects[0].on_pulse = {{.chance = 0.5, .apply_effects = {{"gust"}}}};
    config.effects.push_back(
        {.name = "gust", .duration = Us(3s), .modifiers = {{.target = "Power", .value_scale = 2}}});
    UnitOf(config).movement = {0.125, "Power"};
    UnitOf(config).thresholds = {{"cooked", "Pool", Comparison{Relation::kAbove, 300}, {}, true}};
    return config;
  }

  TestWorld plain_{Config()};
  TestWorld sliced_{Config()};
};

TEST_F(LongFrame, IsSlicedAndGivesTheSameWorldAndEvents) {
  plain_.Frame(20min);
  EXPECT_GT(RunInSlices(sliced_, Us(20min)), 2);
  EXPECT_LT(plain_.entity_count(), 300);
  EXPECT_EQ(StateHash(sliced_), StateHash(plain_));
  EXPECT_EQ(EffectEventsOf(sliced_), EffectEventsOf(plain_));
}

TEST_F(LongFrame, ThatIsGivenUpHasChangedNothing) {
  for (int i = 0; i < 3; ++i) {
    const Slice slice(sliced_, SIZE_MAX / 4, nullptr);
    EXPECT_TRUE(IsUnfinished(RunFrame(sliced_, Us(24h * 365)).status()));
    EXPECT_EQ(StateHash(sliced_), StateHash(plain_));
  }
  for (TestWorld* world : {&plain_, &sliced_}) world->Advance(100ms, 600);
  EXPECT_EQ(StateHash(sliced_), StateHash(plain_));
}

TEST_F(LongFrame, IsRefusedWithoutMemoryToTakeItBack) {
  const Slice slice(sliced_, 10'000, nullptr);
  EXPECT_THAT(RunFrame(sliced_, Us(1h)),
              IsRefused(StatusCode::kResourceExhausted, "shorter frames"));
  EXPECT_EQ(StateHash(sliced_), StateHash(plain_));
}

TEST_F(LongFrame, AFastForwardTakesShortOnesOnlyWhileAnythingCanHappen) {
  EXPECT_LT(NextFrameOfSpan(plain_, Us(8h), Us(8h)), Us(2min));
  TestWorld still(FireConfig());
  still.SpawnAt(0, 300);
  still.Apply({"fire"});
  EXPECT_EQ(NextFrameOfSpan(still, Us(8h), Us(8h)), Us(8h));
}

TEST(GrantedEffects, OnlyAurasGiveAndTakeThem) {
  TestWorld world(FireConfig());
  world.SpawnAt(0, 2);
  Cast(world, "ann", {"fire"});
  world.Advance(1s);
  EXPECT_THAT(Modify(world, {.ids = {kSecondId}, .apply_effects = {{"warm"}}}),
              IsInvalid("only auras"));
  EXPECT_THAT(Modify(world, {.ids = {kSecondId}, .remove_effects = {"warm"}}),
              IsInvalid("only auras"));
  EXPECT_THAT(Modify(world, {.ids = {kSecondId}, .reduce_effects = {{"warm", 1}}}),
              IsInvalid("only auras"));
  Must(Modify(world, {.ids = {kSecondId}, .remove_sources = {"ann"}}));
  EXPECT_EQ(world.Get(kSecondId).effects.size(), 1);
}

TEST(GrantedEffects, AnImportDropsThemWithoutALoss) {
  WorldConfig config = FireConfig();
  config.schemas.vital->front().max_attribute = "Power";
  config.effects[1].modifiers.push_back({.target = "Power", .value_bonus = 40});
  TestWorld home(config);
  home.SpawnAt(0, 2);
  home.Apply({"fire"});
  home.Advance(1s);
  home.Set(kSecondId, "Health", 48);
  TestWorld abroad(config);
  EXPECT_THAT(Must(ImportEntities(abroad, ExportOf(home, config, {kSecondId}), {Us(1h)})).losses,
              IsEmpty());
  EXPECT_THAT(abroad.Get().effects, IsEmpty());
  EXPECT_EQ(abroad.Value("Health"), 8);
  EXPECT_EQ(abroad.Value("Pool"), 1);
}

TEST(GrantedEffects, AReloadPutsThemRightAtTheNextBeatOrDropsThem) {
  TestWorld world(FireConfig());
  world.SpawnAt(0);
  world.SpawnAt(4);
  world.Apply({"fire"});
  world.Advance(1'050ms);
  Problems problems;
  Must(UpdateConfig(world, FireConfig({.radius = 3}), problems));
  world.Advance(1s);
  EXPECT_EQ(world.Value("Pool", kSecondId), 1.1);

  world.MoveTo(kSecondId, 1);
  world.Advance(1s);
  WorldConfig without = FireConfig();
  without.effects[0].aura.reset();
  EXPECT_THAT(Must(UpdateConfig(world, without, problems)), IsEmpty());
  EXPECT_THAT(world.Get(kSecondId).effects, IsEmpty());
}

TEST(AuraConfigs, EachErrorNamesItsFieldAndAWayOut) {
  const auto check = [](const auto& edit) {
    WorldConfig config = FireConfig();
    edit(config, *config.effects[0].aura, config.effects[1]);
    return ProblemsOf(config).ToStatus();
  };
  EXPECT_THAT(check([](auto& config, auto&, auto&) { config.aura_interval = 999; }),
              IsInvalid("aura_interval", "1ms"));
  EXPECT_THAT(check([](auto&, auto& aura, auto&) { aura.radius = -1; }),
              IsInvalid("effects[0].aura.radius"));
  EXPECT_THAT(check([](auto&, auto& aura, auto&) { aura.effect = "worm"; }),
              IsInvalid("aura.effect", "`warm`"));
  EXPECT_THAT(check([](auto&, auto& aura, auto&) { aura.effect = "fire"; }),
              IsInvalid("effects[0].aura:", "remove `aura`"));
  EXPECT_THAT(check([](auto&, auto& aura, auto&) { aura.entity_configs = {"units"}; }),
              IsInvalid("aura.entity_configs[0]", "`unit`"));
  EXPECT_THAT(check([](auto&, auto& aura, auto&) { aura.same = "Pool"; }),
              IsInvalid("aura.same", "only calls"));
  EXPECT_THAT(check([](auto&, auto& aura, auto& warm) {
                aura.other = "Power";
                warm.on_end = {{.add = {{"Power", 1}}}};
              }),
              IsInvalid("aura.other", "only calls"));
  EXPECT_THAT(check([](auto&, auto&, auto& warm) { warm.stacking = Stacking::kStrongest; }),
              IsInvalid("effects[1].stacking"));
  EXPECT_THAT(check([](auto& config, auto&, auto&) { UnitOf(config).effects = {"warm"}; }),
              IsInvalid("entity_configs[0].effects[0]", "only auras"));
}

TEST(AuraConfigs, WarnOfAThresholdThatMakesAWholeEntityConfigPrompt) {
  WorldConfig config = FireConfig();
  config.effects.push_back(
      {.name = "fuse", .duration = kSecond, .on_end = {{.apply_effects = {{"fire"}}}}});
  UnitOf(config).thresholds = {{.name = "hot",
                                .attribute = "Pool",
                                .test = Comparison{Relation::kAbove, 9},
                                .on_enter = {{.apply_effects = {{"fuse"}}}}}};
  EXPECT_THAT(ProblemsOf(config).Warnings(),
              ElementsAre(AllOf(HasSubstr("`hot`"), HasSubstr("every `unit` is prompt"))));
}

}  // namespace
}  // namespace tickwell
