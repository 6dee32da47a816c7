#include "engine/world/repeats.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <ranges>
#include <unordered_set>

#include "engine/simd/sort_ids.h"
#include "engine/world/targets.h"

namespace tickwell {
namespace {

// Clearing this many bits takes about as long as sorting one id.
constexpr std::uint64_t kMostBitsPerId = 512;

void KeepLastWithBits(std::vector<EntityId>& ids, EntityId greatest) {
  std::vector<bool> is_seen(ToNumber(greatest) + 1);
  for (EntityId& id : std::views::reverse(ids)) {
    auto bit = is_seen[ToNumber(id)];
    if (bit) id = kMissing;
    bit = true;
  }
}

void KeepLastWithSet(std::vector<EntityId>& ids) {
  std::unordered_set<EntityId> seen;
  for (EntityId& id : std::views::reverse(ids)) {
    if (!seen.insert(id).second) id = kMissing;
  }
}

}  // namespace

void KeepLastOfRepeats(std::vector<EntityId>& ids) {
  if (std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end()) return;
  const EntityId greatest = std::ranges::max(ids);
  if (ToNumber(greatest) / kMostBitsPerId < ids.size()) {
    KeepLastWithBits(ids, greatest);
    return;
  }
  std::vector<EntityId> distinct = ids;
  simd::SortIds(distinct);
  if (distinct.size() < ids.size()) KeepLastWithSet(ids);
}

}  // namespace tickwell
