#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/entity_template.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

struct RuleState {
  Slot target = 0;
  double rate = 0;
  Micros remainder = 0;
};

// All that there is to know about one entity.
struct EntityInfo {
  EntityId id{};
  const EntityTemplate* kind = nullptr;  // Owned by the world.
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Position position{};
  std::vector<double> attributes;  // By slot. Empty without the attributes trait.
  Micros pending = 0;
  std::vector<RuleState> rules;  // Those that run.
};

// One result for each id, in the order given. A plain read shows an entity as of its last update,
// and a projected one shows what an update to the present would give.
Result<std::vector<EntityInfo>> GetEntities(const World& world, std::span<const EntityId> ids,
                                            bool projected);

}  // namespace tickwell
