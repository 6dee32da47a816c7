#pragma once

#include <vector>

#include "engine/query_spec.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// The ids that Query would return, ascending, for a command to name.
//
// With `near`, the cost follows how many entities lie near. For that, the first such call gives the
// world an index of the places of entities without LOD, which lasts until an UpdateConfig that
// changes more than rates and distances.
Result<std::vector<EntityId>> Select(World& world, const QuerySpec& spec);

}  // namespace tickwell
