#pragma once

#include <utility>

#include "engine/problems.h"
#include "engine/snapshot/saved_state.h"
#include "engine/status.h"
#include "engine/world.h"
#include "engine/world_config.h"

namespace tickwell {

// Makes a world again from what a WorldImage gave. After a refusal it is of no more use.
class WorldRestorer {
 public:
  // `config` is the one that was in force, and `problems` is as for CreateWorld.
  static Result<WorldRestorer> Begin(const WorldConfig& config, const SavedHead& head,
                                     Problems& problems, WorldOptions options = {});

  Status Add(const SavedEntities& saved);

  const World& world_so_far() const { return world_; }

  // Refuses a world whose hash is not the one that was saved.
  Result<World> Finish() &&;

 private:
  WorldRestorer(World world, std::uint64_t hash) : world_(std::move(world)), hash_(hash) {}

  World world_;
  std::uint64_t hash_;
};

}  // namespace tickwell
