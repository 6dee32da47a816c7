#include "engine/world/targets.h"

#include <cstddef>
#include <optional>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/floating_point.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {

Result<Targets> FindTargets(const EntityStore& entities, std::span<const EntityId> ids,
                            std::span<const std::string> keys, bool skip_missing) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Targets targets{.ids = {ids.begin(), ids.end()}};
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + kAhead < ids.size()) entities.directory().PrefetchPlace(ids[i + kAhead]);
    if (entities.Contains(ids[i])) continue;
    if (!skip_missing) {
      const bool existed = ids[i] != kMissing && ids[i] < entities.next_id();
      return Refusal(StatusCode::kNotFound,
                     "ids[{}]: entity {} {}; leave it out, or set `skip_missing`", i,
                     ToNumber(ids[i]), existed ? "has been despawned" : "does not exist");
    }
    targets.ids[i] = kMissing;
    targets.skipped.ids.push_back(ids[i]);
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::optional<EntityId> id = entities.keys().Find(keys[i]);
    if (!id && !skip_missing) {
      return Refusal(StatusCode::kNotFound,
                     "keys[{}]: no entity has the key {}; leave it out, or set `skip_missing`", i,
                     Quoted(keys[i]));
    }
    targets.ids.push_back(id.value_or(kMissing));
    if (!id) targets.skipped.keys.push_back(keys[i]);
  }
  return targets;
}

void NoteTouched(WorldImpl& world, std::span<const EntityId> ids) {
  if (world.touched) world.touched->AddEntities(ids, world.entities.size());
}

void PrepareToChangeViewer(WorldImpl& world, const std::string& name) {
  if (world.touched) world.touched->AddViewer(name);
  SaveViewerForUndo(world, name);
}

void PrepareToChange(WorldImpl& world, const Targets& targets) {
  NoteTouched(world, targets.ids);
  SaveForUndo(world, targets.ids);
}

Result<EntityId> FindEntity(const EntityStore& entities, EntityId id, const std::string& key,
                            std::string_view id_field, std::string_view key_field) {
  if (key.empty()) {
    if (entities.Contains(id)) return id;
    return Refusal(StatusCode::kNotFound, "{}: there is no entity {}; name one that exists",
                   id_field, ToNumber(id));
  }
  if (const std::optional<EntityId> found = entities.keys().Find(key)) return *found;
  return Refusal(StatusCode::kNotFound, "{}: no entity has the key {}; name one that exists",
                 key_field, Quoted(key));
}

}  // namespace tickwell
