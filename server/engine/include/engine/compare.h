#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// One field that two worlds disagree on. Numbers are exact, and a side that lacks it has "none".
struct Difference {
  std::optional<EntityId> id;  // Unless the field is of the world itself.
  std::string field;
  std::string a;
  std::string b;
};

struct WorldDifferences {
  // Those of the world itself and its viewers, then those of the differing entity with the least
  // id.
  std::vector<Difference> fields;
  std::size_t entities = 0;  // How many differ.
};

// Says where two worlds' states differ, matching everything by name. It reads every entity.
WorldDifferences Compare(const World& a, const World& b);

}  // namespace tickwell
