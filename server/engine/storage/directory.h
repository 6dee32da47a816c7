#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/units.h"

namespace tickwell {

struct Location {
  static constexpr std::uint32_t kNoChunk = ~std::uint32_t{0};

  std::uint16_t cohort = 0;
  std::uint16_t row = 0;
  std::uint32_t chunk = kNoChunk;

  bool exists() const { return chunk != kNoChunk; }
};

// Finds an entity's row from its id. Ids are dense, so this is an array, in pages that are freed
// when their last entity goes.
class Directory {
 public:
  // The location does not exist if the entity doesn't.
  Location Find(EntityId id) const {
    const std::size_t page = ToNumber(id) / kPageIds;
    if (page >= pages_.size() || !pages_[page]) return {};
    return pages_[page]->locations[ToNumber(id) % kPageIds];
  }

  // The least id in use that is greater than `id`.
  std::optional<EntityId> Next(EntityId id) const;

  // Adds the id, or records that its entity moved.
  void Set(EntityId id, Location location);
  void Erase(EntityId id);

 private:
  static constexpr std::size_t kPageIds = 1024;

  struct Page {
    std::size_t used = 0;
    std::array<Location, kPageIds> locations;
  };

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace tickwell
