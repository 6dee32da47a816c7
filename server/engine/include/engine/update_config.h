#pragma once

#include <string>
#include <vector>

#include "engine/problems.h"
#include "engine/status.h"
#include "engine/world.h"
#include "engine/world_config.h"

namespace tickwell {

struct UpdateConfigOptions {
  // Whether to only find out what would happen.
  bool dry_run = false;
  // Whether to go ahead where that drops attributes, effects or pins, or clamps values. Nothing
  // lets it drop entities.
  bool accept_loss = false;
};

// Brings every entity up to the present under the old config, and then switches to the new one.
// Attributes, entity configs, thresholds and effects are matched by name. Starting entities and
// viewers are checked, and otherwise ignored. `problems` is as for CreateWorld.
//
// Returns the losses that were accepted, a line each. If more changes than rates, distances and
// the like, it builds the new world beside the old one.
Result<std::vector<std::string>> UpdateConfig(World& world, const WorldConfig& config,
                                              Problems& problems, UpdateConfigOptions options = {});

}  // namespace tickwell
