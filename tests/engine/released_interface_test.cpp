// A game as it could be written against the first release. It uses only what that release
// documented, and expects what that release gave. Never change it to suit the engine.
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.h"

namespace tickwell::first_release {
namespace {

template <typename T>
T Ok(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

WorldConfig CampConfig() {
  return {.tick_rate = 10,
          .schemas = {.vital = Schema{{.name = "Fuel", .initial = 30, .min = 0, .max = 60}},
                      .combat = Schema(),
                      .support = Schema{{.name = "Wind", .initial = 2}}},
          .regeneration_profiles = {{"burn", {{"Fuel", -1, true, "Wind", -0.5}}}},
          .entity_configs = {{.name = "fire",
                              .attributes = AttributesTrait(),
                              .regeneration = RegenerationTrait{"burn"},
                              .simulation_lod = SimulationLodTrait{.variable_ticking = true},
                              .thresholds = {{"low", "Fuel", Comparison{Relation::kAtMost, 10}}}}},
          .viewers = {{.name = "camper"}},
          .effects = {{"rain", 3 * kSecond, {}, {{.target = "Fuel", .rate_scale = 2}}}}};
}

class ReleasedInterface : public testing::Test {
 protected:
  ReleasedInterface() {
    Ok(Spawn(world_, {.entity_config = "fire", .count = 3, .keys = {"east", "west", "far"}}));
    Ok(Move(world_, {.positions = {{{1e6}}}, .keys = {"far"}}));
    Ok(PinLod(world_, {.tier = Tier::kMedium, .keys = {"west"}}));
    Ok(Modify(world_, {.apply_effects = {{"rain"}}, .keys = {"east"}}));
  }

  WorldConfig config_ = CampConfig();
  Problems problems_;
  World world_ = Ok(CreateWorld(config_, problems_, {.chunk_capacity = 2}));
};

TEST_F(ReleasedInterface, StepsAndReads) {
  const std::vector<Event> events = Ok(Step(world_, {.frames = 80}));
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].kind->name + " " + events[0].threshold->name + " " + *events[0].key,
            "fire low east");
  EXPECT_EQ(events[0].time, 7 * kSecond);

  ASSERT_TRUE(CheckStep(world_, {}).ok());
  RunFrame(world_, DurationOfFrames(10, world_.tick, 20));
  EXPECT_EQ(world_.time, 10 * kSecond);
  EXPECT_EQ(world_.events.size(), 2);

  const EntityInfo west = Ok(GetEntities(world_, {.keys = {"west"}})).entities.at(0);
  EXPECT_EQ(west.attributes, (std::vector<double>{10, 2}));
  EXPECT_EQ(west.rules.at(0).rate, -2);
  EXPECT_EQ(west.kind->thresholds.at(0).name, "low");
  const Page page = Ok(Query(world_, {.tiers = {Tier::kOff}}, {.with_keys = true}));
  EXPECT_EQ(*page.keys.at(0), "far");
  EXPECT_EQ(Ok(Summarize(world_, {})).attributes.at(0).mean, 8);
  EXPECT_EQ(StateHash(world_), 14291320773762591321U);
}

TEST_F(ReleasedInterface, UndoesSavesComparesAndReconfigures) {
  {
    const Transaction abandoned(world_);
    Ok(Despawn(world_, {.keys = {"east"}}));
  }
  ASSERT_TRUE(UpdateViewers(world_, {.set = {{"scout", {1, 2, 3}, 5 * kSecond}}}).ok());
  Ok(Step(world_, {.delta = kSecond}));

  WorldImage image(world_, ImageRoom(CellsForImage(world_)));
  WorldRestorer restorer = Ok(WorldRestorer::Begin(config_, image.head(), problems_));
  while (const auto entities = image.TakeEntities()) ASSERT_TRUE(restorer.Add(*entities).ok());
  World copy = Ok(std::move(restorer).Finish());
  EXPECT_EQ(Compare(world_, copy).entities, 0);

  config_.effects.clear();
  EXPECT_EQ(Ok(UpdateConfig(copy, config_, problems_, {.accept_loss = true})).size(), 1);
  EXPECT_EQ(Compare(world_, copy).entities, 2);
  world_ = std::move(copy);
  EXPECT_EQ(world_.tick, 1);
  EXPECT_EQ(HashWithoutConfig(world_), 882673335326371033U);
}

}  // namespace
}  // namespace tickwell::first_release
