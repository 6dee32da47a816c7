#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "engine/entity/entity_record.h"
#include "engine/snapshot/saved_state.h"
#include "engine/units.h"

namespace tickwell {

// How a world was when its transaction began, as far as that has touched it.
struct UndoLog {
  EntityId next_id{};
  bool paused = false;
  std::unordered_map<EntityId, EntityRecord> entities;
  std::map<std::string, std::optional<ViewerState>> viewers;
};

}  // namespace tickwell
