#include "engine/storage/directory.h"

#include <algorithm>
#include <utility>

namespace tickwell {

void Directory::Set(EntityId id, Location location) {
  const std::size_t index = ToNumber(id) / kShelfIds;
  if (index >= shelves_.size()) shelves_.resize(index + 1);
  auto& shelf = shelves_[index];
  if (!shelf) {
    shelf = std::make_unique<Shelf>();
    bytes_ += sizeof(Shelf);
  }
  Page* page = shelf->pages[PlaceOf(ToNumber(id))].get();
  if (page == nullptr) {
    SetInList(*shelf, id, location);
  } else if (!std::exchange(page->locations[ToNumber(id) % kPageIds], location).exists()) {
    ++page->used;
    ++shelf->used;
  }
}

void Directory::Erase(EntityId id) {
  auto& shelf = shelves_[ToNumber(id) / kShelfIds];
  if (Page* page = shelf->pages[PlaceOf(ToNumber(id))].get()) {
    page->locations[ToNumber(id) % kPageIds] = {};
    if (--page->used < kLeastInPage) TurnIntoList(*shelf, id);
  } else {
    EraseFromList(*shelf, id);
  }
  if (--shelf->used > 0) return;
  shelf.reset();
  bytes_ -= sizeof(Shelf);
}

std::size_t Directory::BytesOf(const List& list) {
  constexpr std::size_t kBytesOfMapNode = 96;
  return list.empty() ? 0 : kBytesOfMapNode + list.capacity() * sizeof(Entry);
}

const Directory::Entry* Directory::LowerBoundInList(EntityId id) const {
  const Shelf* shelf = ShelfOf(ToNumber(id));
  if (shelf == nullptr) return nullptr;
  const auto list = shelf->lists.find(PlaceOf(ToNumber(id)));
  if (list == shelf->lists.end()) return nullptr;
  const auto entry = std::ranges::lower_bound(list->second, id, {}, &Entry::id);
  return entry != list->second.end() ? &*entry : nullptr;
}

Location Directory::FindInList(EntityId id) const {
  const Entry* entry = LowerBoundInList(id);
  return entry != nullptr && entry->id == id ? entry->location : Location();
}

std::optional<EntityId> Directory::SearchAfter(EntityId id) const {
  const std::uint64_t end = shelves_.size() * kShelfIds;
  if (ToNumber(id) >= end) return std::nullopt;
  for (std::uint64_t next = ToNumber(id) + 1; next < end; ++next) {
    if (const Page* page = PageOf(next)) {
      if (page->locations[next % kPageIds].exists()) return EntityId{next};
    } else if (const Entry* entry = LowerBoundInList(EntityId{next})) {
      return entry->id;
    } else {
      next |= (ShelfOf(next) != nullptr ? kPageIds : kShelfIds) - 1;
    }
  }
  return std::nullopt;
}

void Directory::SetInList(Shelf& shelf, EntityId id, Location location) {
  List& list = shelf.lists[PlaceOf(ToNumber(id))];
  // Most often it is a new id, which goes last.
  const auto entry = list.empty() || list.back().id < id
                         ? list.end()
                         : std::ranges::lower_bound(list, id, {}, &Entry::id);
  if (entry != list.end() && entry->id == id) {
    entry->location = location;
    return;
  }
  bytes_ -= BytesOf(list);
  list.insert(entry, {id, location});
  bytes_ += BytesOf(list);
  ++shelf.used;
  if (list.size() > kMostInList) TurnIntoPage(shelf, PlaceOf(ToNumber(id)));
}

void Directory::EraseFromList(Shelf& shelf, EntityId id) {
  List& list = shelf.lists.at(PlaceOf(ToNumber(id)));
  bytes_ -= BytesOf(list);
  list.erase(std::ranges::lower_bound(list, id, {}, &Entry::id));
  if (list.size() <= list.capacity() / 4) list.shrink_to_fit();
  bytes_ += BytesOf(list);
  if (list.empty()) shelf.lists.erase(PlaceOf(ToNumber(id)));
}

void Directory::TurnIntoPage(Shelf& shelf, std::size_t place) {
  const List list = std::move(shelf.lists.extract(place).mapped());
  auto page = std::make_unique<Page>();
  page->used = list.size();
  for (const auto& [id, location] : list) page->locations[ToNumber(id) % kPageIds] = location;
  shelf.pages[place] = std::move(page);
  bytes_ += sizeof(Page) - BytesOf(list);
}

void Directory::TurnIntoList(Shelf& shelf, EntityId any_id) {
  const std::unique_ptr<Page> page = std::move(shelf.pages[PlaceOf(ToNumber(any_id))]);
  const EntityId first{ToNumber(any_id) / kPageIds * kPageIds};
  List& list = shelf.lists[PlaceOf(ToNumber(any_id))];
  list.reserve(page->used);
  for (std::size_t i = 0; i < kPageIds; ++i) {
    if (page->locations[i].exists()) list.push_back({first + i, page->locations[i]});
  }
  bytes_ += BytesOf(list) - sizeof(Page);
}

}  // namespace tickwell
