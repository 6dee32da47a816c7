#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/storage/entity_store.h"
#include "engine/units.h"

namespace tickwell {

// For a loop over entities that lie far apart. Each of their cells is a cache miss, so it starts to
// load those of the entities that come next.
class Prefetcher {
 public:
  // Lists the columns of an archetype that the loop reads.
  using ColumnsOf = std::function<std::vector<Column>(const Archetype&)>;

  Prefetcher(const EntityStore& entities, std::span<const EntityId> ids, ColumnsOf columns_of)
      : entities_(entities), ids_(ids), columns_of_(std::move(columns_of)) {}

  // To be called before the work on `ids[i]`. An entity need not exist.
  void Before(std::size_t i) {
    if (i + 2 * kDistance < ids_.size()) entities_.PrefetchLocation(ids_[i + 2 * kDistance]);
    if (i + kDistance >= ids_.size() || !entities_.Contains(ids_[i + kDistance])) return;
    const ConstEntity entity = entities_[ids_[i + kDistance]];
    const ConstRow row = entity.row();
    entity.chunk.instances.PrefetchGroup(entity.index);
    for (const Column column : ColumnsFor(entity.kind())) Prefetch(row[column]);
  }

 private:
  static constexpr std::size_t kDistance = 8;

  const std::vector<Column>& ColumnsFor(const Archetype& kind) {
    if (kind.index >= columns_.size()) columns_.resize(kind.index + 1);
    if (!columns_[kind.index]) columns_[kind.index] = columns_of_(kind);
    return *columns_[kind.index];
  }

  const EntityStore& entities_;
  std::span<const EntityId> ids_;
  ColumnsOf columns_of_;
  std::vector<std::optional<std::vector<Column>>> columns_;  // By archetype.
};

}  // namespace tickwell
