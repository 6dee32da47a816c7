#include "engine/storage/directory.h"

namespace tickwell {

std::optional<EntityId> Directory::SearchAfter(EntityId id) const {
  const std::uint64_t end = shelves_.size() * kShelfIds;
  if (ToNumber(id) >= end) return std::nullopt;
  for (std::uint64_t next = ToNumber(id) + 1; next < end; ++next) {
    const Page* page = PageOf(next);
    if (page == nullptr) {
      next |= (shelves_[next / kShelfIds] ? kPageIds : kShelfIds) - 1;
    } else if (page->locations[next % kPageIds].exists()) {
      return EntityId{next};
    }
  }
  return std::nullopt;
}

void Directory::Set(EntityId id, Location location) {
  const std::size_t index = ToNumber(id) / kShelfIds;
  if (index >= shelves_.size()) shelves_.resize(index + 1);
  auto& shelf = shelves_[index];
  if (!shelf) shelf = std::make_unique<Shelf>();
  auto& page = shelf->pages[ToNumber(id) / kPageIds % kShelfPages];
  if (!page) {
    page = std::make_unique<Page>();
    ++shelf->used;
  }
  Location& entry = page->locations[ToNumber(id) % kPageIds];
  if (!entry.exists()) ++page->used;
  entry = location;
}

void Directory::Erase(EntityId id) {
  auto& shelf = shelves_[ToNumber(id) / kShelfIds];
  auto& page = shelf->pages[ToNumber(id) / kPageIds % kShelfPages];
  page->locations[ToNumber(id) % kPageIds] = {};
  if (--page->used > 0) return;
  page.reset();
  if (--shelf->used == 0) shelf.reset();
}

}  // namespace tickwell
