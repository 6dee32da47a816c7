#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/commands.h"
#include "engine/status.h"
#include "engine/storage/entity_store.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// No entity has this id.
inline constexpr EntityId kMissing{0};

// The entities that a command names.
struct Targets {
  // One for each row of its columns: its ids, then its keys. kMissing where one was skipped.
  std::vector<EntityId> ids;
  Skipped skipped;
};

// Refuses an entity that is not there, unless `skip_missing`.
Result<Targets> FindTargets(const EntityStore& entities, std::span<const EntityId> ids,
                            std::span<const std::string> keys, bool skip_missing);

// The one entity that a key names, or else an id. The fields are for the refusal.
Result<EntityId> FindEntity(const EntityStore& entities, EntityId id, const std::string& key,
                            std::string_view id_field, std::string_view key_field);

void NoteTouched(WorldImpl& world, std::span<const EntityId> ids);

// Notes that the viewer is touched, and saves it for undo.
void PrepareToChangeViewer(WorldImpl& world, const std::string& name);

// Notes that the entities are touched, and saves them for undo.
void PrepareToChange(WorldImpl& world, const Targets& targets);

// Lists a row of a command whose entity was despawned before its turn.
template <typename Command>
void SkipRow(const Command& command, std::size_t row, Skipped& skipped) {
  if (row < command.ids.size()) {
    skipped.ids.push_back(command.ids[row]);
  } else {
    skipped.keys.push_back(command.keys[row - command.ids.size()]);
  }
}

// Finds and prepares, for a command that changes its targets.
template <typename Command>
Result<Targets> ClaimTargets(WorldImpl& world, const Command& command) {
  Result<Targets> targets =
      FindTargets(world.entities, command.ids, command.keys, command.skip_missing);
  if (targets.ok()) PrepareToChange(world, *targets);
  return targets;
}

}  // namespace tickwell
