// Whole entities going into and out of a world, with every index that knows of them.
#pragma once

#include <optional>
#include <vector>

#include <cstddef>
#include "engine/effects/effect.h"
#include "engine/entity_template.h"
#include "engine/storage/keys.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

struct World;

// All that a world holds about one entity.
struct EntityRecord {
  const EntityTemplate* kind = nullptr;
  std::vector<double> cells;
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  ActiveEffects effects;
  Key key;

  Row row() { return {cells.data(), 1}; }
  ConstRow row() const { return {cells.data(), 1}; }
};

EntityRecord RecordOf(const World& world, EntityId id);

// Its id and key must be free. The next frame classifies it afresh. `more_to_come` is as for
// EntityStore::Add.
void InsertEntity(World& world, const EntityRecord& record, std::size_t more_to_come = 0);

void RemoveEntity(World& world, EntityId id);

}  // namespace tickwell
