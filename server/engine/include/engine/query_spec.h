#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/units.h"

namespace tickwell {

struct Sphere {
  Position center{};
  double radius = 0;
};

// Which entities to read, and which of their attributes. An entity must pass every filter, and an
// empty list filters nothing. Reading or testing an attribute leaves out entities that have none.
struct QuerySpec {
  std::optional<std::vector<std::string>> attributes;  // By default all.
  bool projected = false;

  std::vector<AttributeTest> where;  // Tests the values that the query would return.
  std::vector<EntityId> ids;         // One that does not exist matches nothing.
  std::vector<std::string> entity_configs;
  std::vector<Tier> tiers;
  std::optional<Sphere> near;     // The surface counts as inside.
  std::vector<std::string> keys;  // More entities for `ids`.
};

}  // namespace tickwell
