#include "engine/world/repeats.h"

#include <cstddef>
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "engine/base/sort_ids.h"

namespace tickwell {
namespace {

// Clearing this many bits takes about as long as sorting one id.
constexpr std::uint64_t kMostBitsPerId = 512;

template <typename Insert>
void KeepLast(std::span<const EntityId> ids, std::span<Location> locations, const Insert& insert) {
  for (std::size_t i = ids.size(); i-- > 0;) {
    if (locations[i].exists() && !insert(ids[i])) locations[i] = {};
  }
}

}  // namespace

void KeepLastOfRepeats(std::span<const EntityId> ids, EntityId next_id,
                       std::span<Location> locations) {
  if (ToNumber(next_id) / kMostBitsPerId < ids.size()) {
    std::vector<bool> is_seen(ToNumber(next_id));
    KeepLast(ids, locations, [&](EntityId id) {
      auto bit = is_seen[ToNumber(id)];
      const bool is_new = !bit;
      bit = true;
      return is_new;
    });
    return;
  }
  std::vector<EntityId> distinct(ids.begin(), ids.end());
  SortIds(distinct);
  if (distinct.size() == ids.size()) return;
  std::unordered_set<EntityId> seen;
  KeepLast(ids, locations, [&](EntityId id) { return seen.insert(id).second; });
}

}  // namespace tickwell
