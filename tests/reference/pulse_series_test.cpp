// The engine makes many pulses at once, and the model makes each by itself.
#include <gtest/gtest.h>

#include <string>

#include "engine/hosting.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"
#include "support/test_world.h"

namespace tickwell::reference {
namespace {

std::string AnyStock() { return PickOne<std::string>({"Ore", "Bars", "Heat"}); }

double AnyStart() { return PickOne<double>({0, 7, 30.5, 100, 1.0 / 3, 99'999'990, -1e-6}); }

Comparison AnyTest() {
  return {PickOne<Relation>(
              {Relation::kBelow, Relation::kAtMost, Relation::kAtLeast, Relation::kAbove}),
          PickOne<double>({0, 2, 10, 33.3, 100, 250})};
}

EffectConfig RandomRecipe(const std::string& name) {
  EffectConfig effect{.name = name, .every = PickOne<Micros>({100'000, 250'000, 333'333, kSecond})};
  if (Pick(0, 3) == 0) effect.duration = Pick(1, 200) * 500'000;
  for (int i = Pick(1, 4); i > 0; --i) {
    auto& add = effect.add.emplace_back();
    add.attribute = Pick(0, 20) > 0 ? AnyStock() : PickOne<std::string>({"Room", "Fuel"});
    add.amount = PickOne<double>({1, -2, 0.1, -0.6, 1e-6, 0, 1.0 / 3, -1.0 / 7, 1e6});
    if (Pick(0, 10) == 0) add.of = PickOne<std::string>({"Room", "Ore"});
  }
  for (int i = Pick(0, 3); i > 0; --i)
    effect.conditions.push_back({Pick(0, 5) > 0 ? AnyStock() : "Fuel", AnyTest()});
  if (Pick(0, 4) == 0) {
    const auto relation = PickOne<Relation>({Relation::kEquals, Relation::kNotEquals});
    effect.conditions.push_back({AnyStock(), Comparison{relation, PickOne<double>({0, 50, 80})}});
  }
  effect.keep_progress = Pick(0, 2) == 0;
  return effect;
}

WorldConfig RandomFactory() {
  AttributeConfig heat{"Heat", 20};
  heat.min = 0;
  heat.max = PickOne<double>({100, 100.0 / 3});
  AttributeConfig bars{"Bars", AnyStart()};
  if (Pick(0, 2) == 0) bars.max_attribute = "Room";
  WorldConfig config{
      .schemas = {.vital = Schema{{"Ore", AnyStart()}, bars, heat, {"Room", 150}, {"Fuel", 100}},
                  .combat = Schema(),
                  .support = Schema()},
      .regeneration_profiles = {{"burn", {{.target = "Fuel", .constant_rate = -0.7}}}},
      .entity_configs = {{.name = "unit", .attributes = AttributesTrait()}}};
  if (Pick(0, 2) == 0) UnitOf(config).regeneration = {"burn"};
  for (int i = Pick(1, 4); i > 0; --i) {
    config.effects.push_back(RandomRecipe("recipe" + std::to_string(i)));
    UnitOf(config).effects.push_back(config.effects.back().name);
  }
  for (int i = Pick(0, 3); i > 0; --i) {
    UnitOf(config).thresholds.push_back(
        {"mark" + std::to_string(i), Pick(0, 4) > 0 ? AnyStock() : "Fuel", AnyTest()});
  }
  return config;
}

TEST(PulseSeries, HaveTheBitsAndEventsOfOneWriteForEachPulse) {
  CheckProperty(
      [] {
        const WorldConfig config = RandomFactory();
        RC_PRE(ProblemsOf(config).ToStatus().ok());
        Twins twins(config, {});
        twins.Apply(SpawnCommand{"unit"});
        for (int i = 0; i < 4; ++i) {
          twins.Apply(StepCommand{Pick(1, 600) * PickOne<Micros>({100'000, 99'991})});
          twins.CompareHashes();
          twins.Apply(ModifyCommand{.ids = {kFirst}, .set = {{AnyStock(), {AnyStart()}}}});
        }
        twins.CompareEntities(/*projected=*/true);
      },
      10);
}

TEST(PulseSeries, MakeAYearOfAProducerFitInOneSlice) {
  WorldConfig config = ConfigWith({{.target = "Health", .constant_rate = 1}});
  config.effects = {{.name = "mint",
                     .every = Us(1s),
                     .add = {{"Pool", 0.1}},
                     .conditions = {{"Pool", Comparison{Relation::kBelow, 3e6}}}}};
  UnitOf(config).effects = {"mint"};
  TestWorld world(config);
  world.SpawnAt(0, 100);
  {
    const Slice slice(world, SIZE_MAX / 4, nullptr);
    Must(RunFrame(world, Us(365 * 24h)));
  }
  EXPECT_EQ(world.Value("Pool"), 3e6);
}

}  // namespace
}  // namespace tickwell::reference
