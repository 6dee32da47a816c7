#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "engine/attributes/attribute_catalog.h"
#include "engine/commands.h"
#include "engine/random_column.h"
#include "engine/spawn_plan.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// Works out the positions and values of one batch of new entities.
class RowMaker {
 public:
  RowMaker(const AttributeCatalog& attributes, const SpawnCommand& command, const SpawnPlan& plan,
           EntityId first_id);

  Position PositionOf(std::size_t index) const;
  void FillAttributes(Row row, std::size_t index) const;

 private:
  const AttributeCatalog& attributes_;
  const SpawnCommand& command_;
  const SpawnPlan& plan_;
  std::vector<std::pair<std::size_t, RandomColumn>> scattered_axes_;
  std::vector<std::pair<Slot, RandomColumn>> scattered_slots_;
};

}  // namespace tickwell
