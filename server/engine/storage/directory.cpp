#include "engine/storage/directory.h"

#include <algorithm>
#include <functional>

#include "common/buffers.h"

namespace tickwell {

Place Directory::Add(EntityId id, std::size_t more_to_come) {
  PlaceTable* table = TableOf(id);
  if (table == nullptr) table = &AddTable(TableNumberOf(id));
  return {table,
          table->Add(OffsetOf(id), std::min(more_to_come, PlaceTable::kIds - 1 - OffsetOf(id)))};
}

PlaceTable& Directory::AddTable(std::uint64_t number) {
  segments_.resize(std::max<std::size_t>(segments_.size(), number / kSegmentTables + 1));
  std::unique_ptr<Segment>& segment = segments_[number / kSegmentTables];
  if (!segment) {
    segment = std::make_unique<Segment>();
    ++segments_in_use_;
  }
  std::unique_ptr<PlaceTable>& table = segment->tables[number % kSegmentTables];
  table = std::make_unique<PlaceTable>(EntityId{number * PlaceTable::kIds + 1});
  tables_.insert(std::ranges::upper_bound(tables_, table->first_id(), {}, &PlaceTable::first_id),
                 table.get());
  return *table;
}

void Directory::Remove(Place place) {
  place.table->Remove(place.index);
  if (place.table->size() > 0) return;
  const EntityId first_id = place.table->first_id();
  tables_.erase(std::ranges::lower_bound(tables_, first_id, {}, &PlaceTable::first_id));
  std::unique_ptr<Segment>& segment = segments_[TableNumberOf(first_id) / kSegmentTables];
  segment->tables[TableNumberOf(first_id) % kSegmentTables].reset();
  if (std::ranges::any_of(segment->tables, [](const auto& table) { return table != nullptr; }))
    return;
  segment.reset();
  --segments_in_use_;
}

std::optional<EntityId> Directory::SearchAfter(EntityId id) const {
  if (const PlaceTable* table = TableOf(id)) {
    if (const auto offset = table->FirstOffsetFrom(OffsetOf(id) + 1))
      return table->first_id() + *offset;
  }
  const auto next = std::ranges::upper_bound(tables_, id, {}, &PlaceTable::first_id);
  if (next == tables_.end()) return std::nullopt;
  return (*next)->first_id() + *(*next)->FirstOffsetFrom(0);
}

Directory::Totals Directory::Count() const {
  Totals totals{.bytes = segments_in_use_ * sizeof(Segment) + BytesOfBuffers(segments_, tables_)};
  for (const PlaceTable* table : tables_) {
    totals.bytes += table->bytes();
    totals.routes += table->routes.size();
    totals.route_bytes += table->route_bytes();
  }
  return totals;
}

}  // namespace tickwell
