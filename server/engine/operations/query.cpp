// Ids must ascend, but chunks are in no order. Where most entities match, reading them by id fills
// a page at once. Where few do, a SIMD scan of all chunks is much faster. So a query reads by id
// for about as long as a scan would take, and then scans. A page that scans has moved on by a fixed
// share of the world, so paging through everything stays linear.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "engine/base/parallel.h"
#include "engine/base/sort_ids.h"
#include "engine/queries.h"
#include "engine/query/scan.h"
#include "engine/query/selection.h"
#include "engine/query/tiles.h"
#include "engine/simd/kernels.h"
#include "engine/storage/prefetcher.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// Keeps the top `count` of the entities that it is offered, by one attribute and then by id.
class Leaders {
 public:
  Leaders() = default;
  Leaders(Slot attribute, bool descending, std::size_t count)
      : attribute_(attribute), sign_(descending ? -1 : 1), count_(count) {}

  template <typename Tile>
  void Offer(Tile& tile, simd::RowSet rows) {
    const double* values = tile.Values(attribute_);
    const Comparison can_lead{sign_ > 0 ? Relation::kAtMost : Relation::kAtLeast, sign_ * cutoff_};
    rows &= simd::Compare(can_lead, values, tile.size());
    rows.ForEach(
        [&](std::size_t row) { entries_.emplace_back(sign_ * values[row], tile.id(row)); });
    if (entries_.size() / 2 > count_) DropLaggards();
  }

  void Offer(const Leaders& other) {
    entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  }

  std::vector<EntityId> TakeIds() && {
    if (entries_.size() > count_) DropLaggards();
    std::ranges::sort(entries_);
    std::vector<EntityId> ids;
    ids.reserve(entries_.size());
    for (const auto& [key, id] : entries_) ids.push_back(id);
    return ids;
  }

 private:
  void DropLaggards() {
    const auto first_dropped = entries_.begin() + static_cast<std::ptrdiff_t>(count_);
    std::ranges::nth_element(entries_, first_dropped);
    cutoff_ = first_dropped->first;
    entries_.resize(count_);
  }

  Slot attribute_ = 0;
  double sign_ = 1;  // A value times this is its key, and the least key leads.
  std::size_t count_ = 0;
  double cutoff_ = kInfinity;  // No key above it can lead.
  std::vector<std::pair<double, EntityId>> entries_;
};

// The first `count` entities that match, by the value of an attribute and then by id. It sorts only
// those.
std::vector<EntityId> FirstInOrder(const WorldImpl& world, Selection selection, Slot attribute,
                                   bool descending, std::size_t count) {
  selection.slots = {attribute};
  selection.LeaveOutThoseWithoutAttributes(world.config);
  Leaders leaders(attribute, descending, count);
  const auto offer = [](Leaders& partial, auto& tile, const simd::RowSet& rows) {
    partial.Offer(tile, rows);
  };
  for (const Leaders& partial : Scan(world, selection, leaders, offer)) leaders.Offer(partial);
  return std::move(leaders).TakeIds();
}

class PageBuilder {
 public:
  PageBuilder(const WorldImpl& world, const Selection& selection, const PageSpec& spec)
      : world_(world), selection_(selection), spec_(spec), tile_(world, selection) {
    for (const Slot slot : selection.slots) page_.columns.push_back({.slot = slot});
  }

  // True once there is a match that did not fit.
  bool IsDone() const { return page_.has_more; }
  std::size_t room() const { return spec_.size - page_.ids.size(); }

  void Reserve(std::size_t max_rows) {
    page_.ids.reserve(std::min(max_rows, room()));
    for (ValueColumn& column : page_.columns) column.values.reserve(page_.ids.capacity());
  }

  // Adds those that match, as far as there is room. Ids must be offered in the page's order.
  void Offer(std::span<const EntityId> ids) {
    while (!IsDone() && tile_.Next(ids)) {
      taken_.clear();
      selection_.Matches(tile_).ForEach([&](std::size_t row) { taken_.push_back(row); });
      page_.has_more = taken_.size() > room();
      if (page_.has_more) taken_.resize(room());
      AddTakenRows();
    }
  }

  Page Take() && { return std::move(page_); }

 private:
  void AddTakenRows() {
    for (const std::size_t row : taken_) page_.ids.push_back(tile_.id(row));
    for (auto& [slot, values] : page_.columns) AddTaken(tile_.Values(slot), values);
    const std::span<const EntityId> ids = std::span(page_.ids).last(taken_.size());
    ForEachPlace(world_.entities, spec_.with_positions ? ids : ids.first(0),
                 [&](std::size_t /*i*/, Place place) {
                   for (std::size_t axis = 0; const double coordinate : world_.PositionOf(place))
                     page_.positions[axis++].push_back(coordinate);
                 });
    for (const EntityId id : ids) {
      if (spec_.with_tiers) page_.tiers.push_back(world_.entities[id].cohort.tier);
      if (spec_.with_keys) page_.keys.push_back(world_.entities.keys().Of(id));
    }
  }

  void AddTaken(const double* values, std::vector<double>& column) const {
    if (taken_.size() == tile_.size()) {
      column.insert(column.end(), values, values + taken_.size());
      return;
    }
    for (const std::size_t row : taken_) column.push_back(values[row]);
  }

  const WorldImpl& world_;
  const Selection& selection_;
  const PageSpec& spec_;
  Page page_;
  std::vector<std::size_t> taken_;  // Rows of the tile.
  GatheredTile tile_;
};

// Returns the last id that it looked at if it gave up, and nothing if the page is complete.
std::optional<EntityId> ReadInIdOrder(const WorldImpl& world, EntityId after, PageBuilder& page) {
  const std::size_t max_misses = world.entities.size() / kRowsScannedForOneLookup;
  constexpr std::size_t kMaxRowsToReserve = 65'536;
  page.Reserve(std::min(world.entities.size(), kMaxRowsToReserve));
  std::vector<EntityId> ids;
  for (std::size_t misses = 0; misses <= max_misses;) {
    ids.clear();
    for (auto id = world.entities.IdAfter(after); id && ids.size() < simd::kTileRows;
         id = world.entities.IdAfter(*id))
      ids.push_back(*id);
    const std::size_t room = page.room();
    page.Offer(ids);
    if (page.IsDone() || ids.size() < simd::kTileRows) return std::nullopt;
    misses += ids.size() - (room - page.room());
    after = ids.back();
  }
  return after;
}

// The matching ids after `after`, ascending: the first `wanted`, and one more if there is one.
std::vector<EntityId> ScanForIds(const WorldImpl& world, const Selection& selection, EntityId after,
                                 std::size_t wanted) {
  const auto add = [&](std::vector<EntityId>& ids, auto& tile, const simd::RowSet& rows) {
    rows.ForEach([&](std::size_t row) {
      if (const EntityId id = tile.id(row); id > after) ids.push_back(id);
    });
  };
  std::vector<EntityId> ids;
  for (const auto& partial : Scan(world, selection, ids, add)) {
    ids.insert(ids.end(), partial.begin(), partial.end());
  }
  if (ids.size() > wanted) {
    std::ranges::nth_element(ids, ids.begin() + static_cast<std::ptrdiff_t>(wanted));
    ids.resize(wanted + 1);
  }
  SortIds(ids);
  return ids;
}

template <typename Value>
void AppendTo(std::vector<Value>& all, std::vector<Value>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

void AppendTo(Page& page, Page& more) {
  AppendTo(page.ids, more.ids);
  for (std::size_t i = 0; i < page.columns.size(); ++i)
    AppendTo(page.columns[i].values, more.columns[i].values);
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    AppendTo(page.positions[axis], more.positions[axis]);
  AppendTo(page.tiers, more.tiers);
  AppendTo(page.keys, more.keys);
}

// Named entities lie far apart, and each thread can wait for cache misses of its own. The list can
// be divided only if it all fits on the page.
Page ReadNamed(const WorldImpl& world, const Selection& selection, const PageSpec& spec) {
  constexpr std::size_t kIdsInPart = 2'048;
  constexpr std::size_t kNanosPerId = 100;
  const std::span<const EntityId> ids(std::ranges::upper_bound(selection.ids, spec.after),
                                      selection.ids.end());
  const bool is_shared = world.workers.parallel_for && ids.size() <= spec.size;
  std::vector<Page> parts(is_shared ? 1 + ids.size() / kIdsInPart : 1);
  RunTasks(world.workers, parts.size(), ids.size() * kNanosPerId, [&](std::size_t i) {
    const std::size_t first = i * ids.size() / parts.size();
    const std::size_t end = (i + 1) * ids.size() / parts.size();
    PageBuilder page(world, selection, spec);
    page.Reserve(end - first);
    page.Offer(ids.subspan(first, end - first));
    parts[i] = std::move(page).Take();
  });
  for (Page& part : std::span(parts).subspan(1)) AppendTo(parts.front(), part);
  return std::move(parts.front());
}

Result<Page> ReadInOrder(const WorldImpl& world, const Selection& selection, const PageSpec& spec) {
  Problems problems;
  const auto& [name, descending] = *spec.order_by;
  const auto slot = world.config.attributes.Find(name, FieldPath("order_by.attribute"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  if (spec.after != EntityId{})
    return InvalidArgument("page_token: an ordered query has no pages; raise `page_size` instead");
  // One more than fits, to learn whether there are more.
  const std::size_t count = std::min(spec.size, kMaxEntities) + 1;
  PageBuilder page(world, selection, spec);
  page.Offer(FirstInOrder(world, selection, *slot, descending, count));
  return std::move(page).Take();
}

}  // namespace

Result<Page> Query(const World& world, const QuerySpec& spec, const PageSpec& page_spec) {
  const WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection, ResolveQuery(impl, spec));
  if (page_spec.order_by) return ReadInOrder(impl, selection, page_spec);
  if (!selection.ids.empty()) return ReadNamed(impl, selection, page_spec);
  PageBuilder page(impl, selection, page_spec);
  if (const std::optional<EntityId> reached = ReadInIdOrder(impl, page_spec.after, page))
    page.Offer(ScanForIds(impl, selection, *reached, page.room()));
  return std::move(page).Take();
}

Result<std::vector<EntityId>> Select(World& world, const QuerySpec& spec) {
  WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Selection selection, ResolveQuery(impl, spec));
  selection.slots.clear();
  // Only tests look at values.
  if (selection.tests.empty()) selection.projected = false;
  for (const Archetype& archetype : impl.config.archetypes) {
    if (selection.near && selection.ids.empty() && selection.archetypes[archetype.index])
      impl.OctreeOf(archetype);
  }
  selection.NarrowToThoseNear(impl);
  std::vector<EntityId> ids = ScanForIds(impl, selection, {}, kMaxEntities);
  TICKWELL_RETURN_IF_ERROR(impl.checkpoints->status());
  return ids;
}

}  // namespace tickwell
