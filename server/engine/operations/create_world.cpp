#include "engine/create_world.h"

#include <optional>
#include <utility>

#include "engine/base/floating_point.h"
#include "engine/config/compile.h"
#include "engine/spawn.h"
#include "engine/update_viewers.h"
#include "engine/world/world_impl.h"

namespace tickwell {

Result<World> CreateWorld(const WorldConfig& config, Problems& problems, WorldOptions options) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  World world(std::make_unique<WorldImpl>(*std::move(compiled), std::move(options)));
  for (const SpawnCommand& batch : config.entities) {
    TICKWELL_RETURN_IF_ERROR(Spawn(world, batch).status());
  }
  TICKWELL_RETURN_IF_ERROR(UpdateViewers(world, {.set = config.viewers}));
  // The starting entities are how the world begins, and not something that happened in it.
  world.events = {};
  return world;
}

}  // namespace tickwell
