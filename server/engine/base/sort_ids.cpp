#include "engine/base/sort_ids.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tickwell {

void SortIds(std::vector<EntityId>& ids) {
  // Highway's sorter asks the system for a random seed, which takes longer than sorting a few.
  constexpr std::size_t kFewIds = 256;
  if (ids.size() < kFewIds) {
    std::ranges::sort(ids);
  } else if (!std::ranges::is_sorted(ids)) {
    std::vector<std::uint64_t> numbers(ids.size());
    std::ranges::transform(ids, numbers.begin(), ToNumber);
    hwy::Sorter()(numbers.data(), numbers.size(), hwy::SortAscending());
    std::ranges::transform(numbers, ids.begin(), [](std::uint64_t id) { return EntityId{id}; });
  }
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

}  // namespace tickwell
