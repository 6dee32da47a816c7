#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/storage/prefetch.h"
#include "engine/units.h"

namespace tickwell {

struct Location {
  static constexpr std::uint32_t kNoChunk = ~std::uint32_t{0};

  std::uint16_t cohort = 0;
  std::uint16_t row = 0;
  std::uint32_t chunk = kNoChunk;

  bool exists() const { return chunk != kNoChunk; }
};

// Finds an entity's row from its id. Ids are dense, so this is an array, in pages on shelves. Each
// is freed when its last entity goes, so ids that have come and gone cost next to nothing.
class Directory {
 public:
  // The location does not exist if the entity doesn't.
  Location Find(EntityId id) const {
    const Page* page = PageOf(ToNumber(id));
    return page != nullptr ? page->locations[ToNumber(id) % kPageIds] : Location();
  }

  void PrefetchLocation(EntityId id) const {
    if (const Page* page = PageOf(ToNumber(id))) Prefetch(page->locations[ToNumber(id) % kPageIds]);
  }

  // The least id in use that is greater than `id`.
  std::optional<EntityId> Next(EntityId id) const {
    return Find(id + 1).exists() ? id + 1 : SearchAfter(id);
  }

  // Adds the id, or records that its entity moved.
  void Set(EntityId id, Location location);
  void Erase(EntityId id);

 private:
  static constexpr std::size_t kPageIds = 1024;
  static constexpr std::size_t kShelfPages = 1024;
  static constexpr std::size_t kShelfIds = kPageIds * kShelfPages;

  struct Page {
    std::size_t used = 0;
    std::array<Location, kPageIds> locations;
  };

  struct Shelf {
    std::size_t used = 0;
    std::array<std::unique_ptr<Page>, kShelfPages> pages;
  };

  std::optional<EntityId> SearchAfter(EntityId id) const;

  const Page* PageOf(std::uint64_t id) const {
    const std::size_t shelf = id / kShelfIds;
    if (shelf >= shelves_.size() || !shelves_[shelf]) return nullptr;
    return shelves_[shelf]->pages[id / kPageIds % kShelfPages].get();
  }

  std::vector<std::unique_ptr<Shelf>> shelves_;
};

}  // namespace tickwell
