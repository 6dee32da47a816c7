#include "engine/storage/directory.h"

namespace tickwell {

std::optional<EntityId> Directory::Next(EntityId id) const {
  const std::uint64_t end = pages_.size() * kPageIds;
  if (ToNumber(id) >= end) return std::nullopt;
  for (std::uint64_t next = ToNumber(id) + 1; next < end; ++next) {
    const auto& page = pages_[next / kPageIds];
    if (!page) {
      next |= kPageIds - 1;
    } else if (page->locations[next % kPageIds].exists()) {
      return EntityId{next};
    }
  }
  return std::nullopt;
}

void Directory::Set(EntityId id, Location location) {
  const std::size_t index = ToNumber(id) / kPageIds;
  if (index >= pages_.size()) pages_.resize(index + 1);
  auto& page = pages_[index];
  if (!page) page = std::make_unique<Page>();
  Location& entry = page->locations[ToNumber(id) % kPageIds];
  if (!entry.exists()) ++page->used;
  entry = location;
}

void Directory::Erase(EntityId id) {
  auto& page = pages_[ToNumber(id) / kPageIds];
  page->locations[ToNumber(id) % kPageIds] = {};
  if (--page->used == 0) page.reset();
}

}  // namespace tickwell
