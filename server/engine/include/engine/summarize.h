#pragma once

#include <cstddef>
#include <vector>

#include "engine/query_spec.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

struct AttributeSummary {
  Slot slot = 0;
  double min = 0;
  double max = 0;
  double mean = 0;
};

struct Summary {
  std::size_t count = 0;
  std::vector<AttributeSummary> attributes;  // Empty if nothing matched.
};

// Counts the entities that match, and gives the range and mean of each of the spec's attributes.
Result<Summary> Summarize(const World& world, const QuerySpec& spec);

}  // namespace tickwell
