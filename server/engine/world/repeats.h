#pragma once

#include <vector>

#include "engine/units.h"

namespace tickwell {

// Where an id comes more than once, turns all but its last into kMissing.
void KeepLastOfRepeats(std::vector<EntityId>& ids);

}  // namespace tickwell
