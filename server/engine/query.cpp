// Ids must ascend, but chunks are in no order. Where most entities match, walking the ids fills a
// page at once. Where few do, a SIMD scan of all chunks is much faster than a long walk. So a query
// walks for about as long as a scan would take, and then scans. A page that scans has moved on by a
// fixed share of the world, so paging through everything stays linear.
#include "engine/query.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "engine/query/entity_reader.h"
#include "engine/query/scan.h"
#include "engine/query/selection.h"
#include "engine/storage/lookahead.h"

namespace tickwell {
namespace {

constexpr std::size_t kScannedRowsPerStepOfWalk = 32;

class PageBuilder {
 public:
  PageBuilder(const World& world, const Selection& selection, const PageSpec& spec)
      : world_(world), selection_(selection), spec_(spec), reader_(world, selection.projected) {
    for (const Slot slot : selection.slots) page_.columns.push_back({.slot = slot});
  }

  // True once there is a match that did not fit.
  bool IsDone() const { return page_.has_more; }
  std::size_t room() const { return spec_.size - page_.ids.size(); }

  // Adds the entity if it matches. Ids must be offered in ascending order.
  void Offer(EntityId id) {
    const ConstEntity entity = world_.entities[id];
    if (!selection_.Includes(entity.cohort)) return;
    const EntityState state = reader_.Read(entity);
    if (!selection_.Matches(state)) return;
    if (room() == 0) {
      page_.has_more = true;
      return;
    }
    page_.ids.push_back(id);
    for (ValueColumn& column : page_.columns) column.values.push_back(state.Value(column.slot));
    for (std::size_t axis = 0; spec_.with_positions && axis < kAxes; ++axis) {
      page_.positions[axis].push_back(state.row[AxisColumn(axis)]);
    }
    if (spec_.with_tiers) page_.tiers.push_back(entity.cohort.tier);
    if (spec_.with_keys) page_.keys.push_back(world_.entities.keys().Of(id));
  }

  // The same for ids that may lie far apart, or not exist.
  void OfferAll(std::span<const EntityId> ids) {
    Lookahead lookahead(world_.entities, ids, [&](const EntityTemplate& kind) {
      return kind.ColumnsToRead(selection_.slots);
    });
    const std::size_t most = page_.ids.size() + std::min(ids.size(), room());
    page_.ids.reserve(most);
    for (ValueColumn& column : page_.columns) column.values.reserve(most);
    for (std::size_t i = 0; i < ids.size() && !IsDone(); ++i) {
      lookahead.Before(i);
      if (world_.entities.Contains(ids[i])) Offer(ids[i]);
    }
  }

  Page Take() && { return std::move(page_); }

 private:
  const World& world_;
  const Selection& selection_;
  const PageSpec& spec_;
  EntityReader reader_;
  Page page_;
};

// Returns the last id that it looked at if it gave up, and nothing if the page is complete.
std::optional<EntityId> Walk(const World& world, EntityId after, PageBuilder& page) {
  const std::size_t most_misses = world.entities.size() / kScannedRowsPerStepOfWalk;
  for (std::size_t misses = 0; misses <= most_misses;) {
    const std::optional<EntityId> id = world.entities.IdAfter(after);
    if (!id) return std::nullopt;
    const std::size_t room = page.room();
    page.Offer(*id);
    if (page.IsDone()) return std::nullopt;
    if (page.room() == room) ++misses;
    after = *id;
  }
  return after;
}

// The matching ids after `after`, ascending: the first `wanted`, and one more if there is one.
std::vector<EntityId> ScanForIds(const World& world, const Selection& selection, EntityId after,
                                 std::size_t wanted) {
  const auto add = [&](std::vector<EntityId>& ids, TileReader& tile, const simd::RowSet& rows) {
    rows.ForEach([&](std::size_t row) {
      if (const EntityId id = (tile.rows() + row).id(); id > after) ids.push_back(id);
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
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

Result<Page> Query(const World& world, const QuerySpec& spec, const PageSpec& page_spec) {
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection, Select(world, spec));
  PageBuilder page(world, selection, page_spec);
  if (!selection.ids.empty()) {
    page.OfferAll({std::ranges::upper_bound(selection.ids, page_spec.after), selection.ids.end()});
  } else if (const std::optional<EntityId> reached = Walk(world, page_spec.after, page)) {
    page.OfferAll(ScanForIds(world, selection, *reached, page.room()));
  }
  return std::move(page).Take();
}

}  // namespace tickwell
