#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/storage/place_table.h"
#include "engine/types.h"

namespace tickwell {

// Finds an entity's place from its id. Tables are grouped in segments, and either is freed when it
// is empty, so ids that have come and gone cost next to nothing.
class Directory {
 public:
  // The place does not exist if the entity doesn't.
  Place Find(EntityId id) const {
    PlaceTable* table = TableOf(id);
    return table != nullptr ? Place{table, table->IndexOf(OffsetOf(id))} : Place();
  }
  void PrefetchPlace(EntityId id) const {
    if (const PlaceTable* table = TableOf(id)) table->PrefetchIndexOf(OffsetOf(id));
  }

  // The least id in use that is greater than `id`.
  std::optional<EntityId> Next(EntityId id) const {
    return Find(id + 1).exists() ? id + 1 : SearchAfter(id);
  }

  // `more_to_come` says how many of the next ids are about to follow.
  Place Add(EntityId id, std::size_t more_to_come);
  void Remove(Place place);

  // In the order of their ids.
  std::span<PlaceTable* const> tables() const { return tables_; }

  struct Totals {
    std::size_t bytes = 0;
    std::size_t routes = 0;
    std::size_t route_bytes = 0;  // A part of `bytes`.
  };
  Totals Count() const;

 private:
  static constexpr std::size_t kSegmentTables = 1'024;

  struct Segment {
    std::array<std::unique_ptr<PlaceTable>, kSegmentTables> tables;
  };

  // Ids count from 1. The id 0 wraps around, and is in no segment.
  static std::uint64_t TableNumberOf(EntityId id) { return (ToNumber(id) - 1) / PlaceTable::kIds; }
  static std::size_t OffsetOf(EntityId id) { return (ToNumber(id) - 1) % PlaceTable::kIds; }

  PlaceTable* TableOf(EntityId id) const {
    const std::uint64_t segment = TableNumberOf(id) / kSegmentTables;
    if (segment >= segments_.size() || !segments_[segment]) return nullptr;
    return segments_[segment]->tables[TableNumberOf(id) % kSegmentTables].get();
  }
  PlaceTable& AddTable(std::uint64_t number);
  std::optional<EntityId> SearchAfter(EntityId id) const;

  std::vector<std::unique_ptr<Segment>> segments_;
  std::size_t segments_in_use_ = 0;
  std::vector<PlaceTable*> tables_;
};

// Finds places faster than the directory does, where one id after another is in the same table.
class PlaceFinder {
 public:
  explicit PlaceFinder(const Directory& directory) : directory_(directory) {}

  Place Find(EntityId id) {
    if (const std::uint64_t offset = ToNumber(id) - first_id_; offset < direct_)
      return {table_, offset};
    const Place place = directory_.Find(id);
    if (!place.exists()) return place;
    table_ = place.table;
    first_id_ = ToNumber(table_->first_id());
    direct_ = table_->direct_size();
    return place;
  }

 private:
  const Directory& directory_;
  PlaceTable* table_ = nullptr;
  std::uint64_t first_id_ = 0;
  std::size_t direct_ = 0;
};

}  // namespace tickwell
