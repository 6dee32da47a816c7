#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/query_spec.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// Ties go by id, ascending.
struct Order {
  std::string attribute;
  bool descending = false;
};

// Pages go by id, and ids are never reused, so paging through a changing world neither repeats nor
// skips an entity that matches throughout.
struct PageSpec {
  EntityId after{};
  std::size_t size = std::numeric_limits<std::size_t>::max();
  bool with_positions = false;
  bool with_tiers = false;
  bool with_keys = false;
  std::optional<Order> order_by;  // Gives the first `size` in this order, in place of a page by id.
};

struct Page {
  std::vector<EntityId> ids;  // Ascending, or as ordered.
  std::vector<ValueColumn> columns;
  PositionColumns positions;
  std::vector<Tier> tiers;
  std::vector<Key> keys;
  bool has_more = false;
};

Result<Page> Query(const World& world, const QuerySpec& spec, const PageSpec& page_spec = {});

}  // namespace tickwell
