#pragma once

#include <vector>

#include "engine/config/world_config.h"
#include "engine/problems.h"

namespace tickwell {

// Reports what makes a profile invalid on its own, whether or not an entity config uses it.
void CheckProfiles(const std::vector<RegenerationProfile>& profiles, Problems& problems);

}  // namespace tickwell
