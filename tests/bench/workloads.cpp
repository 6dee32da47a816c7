#include "bench/workloads.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/engine.h"

namespace tickwell::bench {

World MakeSteadyWorld(std::uint32_t entities) {
  Schema attributes;
  SpawnCommand everyone{.entity_config = "unit", .count = entities};
  for (const char* name : {"Health", "Stamina", "Hunger", "Mana", "Power"}) {
    attributes.push_back({.name = name, .min = 0, .max = 100});
    everyone.scatter.attributes.push_back({name, {0, 100}});
  }
  const std::vector<RuleConfig> rules = {
      {.target = "Health",
       .constant_rate = 2,
       .rate_attribute = "Power",
       .rate_attribute_scale = 0.25},
      {.target = "Stamina", .constant_rate = 5},
      {.target = "Hunger", .constant_rate = -1},
      {.target = "Mana", .constant_rate = 3, .tick_interval = kSecond / 2}};
  const EntityConfig unit{.name = "unit",
                          .attributes = AttributesTrait(),
                          .regeneration = RegenerationTrait{"steady"},
                          .thresholds = {{"hungry", "Hunger", Comparison{Relation::kBelow, 20}}}};
  Problems problems;
  return *CreateWorld({.schemas = {attributes, Schema(), Schema()},
                       .regeneration_profiles = {{"steady", rules}},
                       .entity_configs = {unit},
                       .entities = {everyone}},
                      problems);
}

BareLoop CopyToBareLoop(const World& world) {
  std::vector<ValueColumn> columns = (*Query(world, {})).columns;
  return {.health = std::move(columns[0].values),
          .stamina = std::move(columns[1].values),
          .hunger = std::move(columns[2].values),
          .mana = std::move(columns[3].values),
          .power = std::move(columns[4].values),
          .mana_remainder = std::vector<double>(world.entities.size())};
}

bool Agree(const World& world, const BareLoop& peer) {
  const BareLoop engine = CopyToBareLoop(world);
  return std::ranges::all_of(
      std::array{&BareLoop::health, &BareLoop::stamina, &BareLoop::hunger, &BareLoop::mana},
      [&](auto column) {
        return std::ranges::equal(engine.*column, peer.*column,
                                  [](double a, double b) { return std::abs(a - b) <= 1e-9; });
      });
}

}  // namespace tickwell::bench
