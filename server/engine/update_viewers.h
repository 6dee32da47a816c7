#pragma once

#include <vector>

#include "engine/commands.h"
#include "engine/problems.h"
#include "engine/status.h"
#include "engine/world.h"

namespace tickwell {

// Tiers follow on the next frame.
Status UpdateViewers(World& world, const UpdateViewersCommand& command);

// Checks each viewer's name and position. Returns false if there are too many to look at.
bool CheckViewers(const std::vector<Viewer>& viewers, const FieldPath& path, Problems& problems);

}  // namespace tickwell
