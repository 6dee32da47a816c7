#include <algorithm>
#include <deque>
#include <map>

#include "engine/base/parallel.h"
#include "engine/entity/entity_view.h"
#include "engine/hosting.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToCopyAnEntity = 20;
// Bounds the keys, pins, effects and routes in one TakeEntities. Its rows add at most one chunk.
constexpr std::size_t kSideTableBytesAtOnce = std::size_t{1} << 20;

std::vector<double> CopyOfColumn(ConstRow rows, std::size_t count, Column column) {
  return {&rows[column], &rows[column] + count};
}

Micros StampOf(const Archetype& archetype, ConstRow row) {
  return archetype.stamp_column ? row.time(*archetype.stamp_column) : 0;
}

// In an image, three columns for the position follow the others. `saved` has its `updated_at`.
void SaveColumns(const Archetype& archetype, ConstRow rows, std::size_t count, bool can_rewind,
                 SavedEntities& saved) {
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    saved.positions[axis] = CopyOfColumn(rows, count, archetype.column_count + axis);
  for (Slot slot = 0; slot < archetype.initial.size(); ++slot) {
    saved.attributes.push_back(CopyOfColumn(rows, count, AttributeColumnOf(slot)));
  }
  // Bases follow the attributes. `archetype.stats` points into a world that may be gone, so only
  // its size is used.
  for (std::size_t i = 0; i < archetype.stats.size(); ++i)
    saved.bases.push_back(
        CopyOfColumn(rows, count, AttributeColumnOf(archetype.initial.size() + i)));
  for (std::size_t i = 0; i < count; ++i) {
    saved.ids.push_back((rows + i).id());
    if (can_rewind) saved.updated_alone_at.push_back(StampOf(archetype, rows + i));
  }
  for (const Rule& rule : archetype.rules) {
    SavedRuns& runs = saved.runs.emplace_back();
    for (std::size_t i = 0; i < count; ++i) {
      runs.anchors.push_back(EntityView{archetype, rows + i, saved.updated_at[i]}.Anchor(rule));
    }
    if (rule.rate_column) runs.rates = CopyOfColumn(rows, count, *rule.rate_column);
  }
}

SavedRoute SaveRoute(EntityId id, const Route& route) {
  // The origin has no bearing on the waypoints.
  const Position origin{};
  const Walker walker(origin, route);
  return {id, walker.WaypointsFrom(0), walker.loops(), route.speed(), route.start, route.anchor};
}

void SaveInstances(const EntityView& entity, std::span<const Instance> instances,
                   std::vector<SavedEffect>& saved) {
  for (const Instance& instance : instances) {
    const Effect& effect = entity.archetype.effects[instance.effect];
    saved.push_back({entity.row.id(), instance.effect, instance.strength, instance.ends_at(),
                     instance.source, instance.ProgressAt(effect, entity.updated_at)});
  }
}

// They must have one archetype and tier.
SavedEntities SaveRecords(std::span<const EntityRecord* const> records) {
  const Archetype& common = *records.front()->archetype;
  SavedEntities saved{.entity_config = common.index, .tier = records.front()->tier};
  std::vector<double> columns(records.size() * (common.column_count + kAxes));
  Row row(columns.data(), records.size());
  for (const EntityRecord* record : records) {
    const auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
        *record;
    const EntityId id = record->row().id();
    CopyRow(record->row(), row, cells.size());
    for (std::size_t axis = 0; axis < kAxes; ++axis) row[cells.size() + axis] = position[axis];
    row = row + 1;
    SaveInstances(record->view(), instances.items(), saved.effects);
    if (route.is_active()) saved.routes.push_back(SaveRoute(id, route));
    if (pin) saved.pins.push_back({id, *pin});
    if (!key.empty()) saved.keys.push_back({id, key.text()});
    saved.dice.push_back(dice);
    saved.updated_at.push_back(updated_at);
  }
  SaveColumns(common, {columns.data(), records.size()}, records.size(), /*can_rewind=*/true, saved);
  return saved;
}

void SaveRecords(std::uint64_t tick, const UndoLog& log, std::deque<SavedTick>& pieces) {
  std::map<std::pair<std::size_t, Tier>, std::pair<std::vector<const EntityRecord*>, std::size_t>>
      groups;
  const auto flush = [&](auto& group) {
    if (!group.first.empty())
      pieces.push_back({.head = {.tick = tick}, .entities = SaveRecords(group.first)});
    group = {};
  };
  for (const EntityRecord& record : log.records()) {
    auto& group = groups[{record.archetype->index, record.tier}];
    group.first.push_back(&record);
    group.second += UndoLog::BytesOf(record) + record.route.bytes();
    if (group.second >= kSideTableBytesAtOnce) flush(group);
  }
  for (auto& [kind, group] : groups) flush(group);
}

// The log must be compact.
void SaveTick(const PastTick& past, const UndoLog& log, std::deque<SavedTick>& pieces) {
  constexpr std::size_t kMovesAtOnce = 32'768;
  SavedTick& first = pieces.emplace_back();
  first.head = {.tick = past.tick,
                .time = past.time,
                .paused = past.savepoint.paused,
                .next_id = past.savepoint.next_id,
                .groups_updated_at = past.cohorts_updated_at};
  for (const auto& [name, state] : log.viewers()) {
    if (state) first.head.viewers.emplace(name, *state);
    if (!state) first.new_viewers.push_back(name);
  }
  for (const auto& [ids, origins, records_before] : log.moves()) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (pieces.back().moved_ids.size() == kMovesAtOnce) pieces.push_back({{.tick = past.tick}});
      pieces.back().moved_ids.push_back(ids[i]);
      for (std::size_t axis = 0; axis < kAxes; ++axis)
        pieces.back().origins[axis].push_back(origins[i][axis]);
    }
  }
  SaveRecords(past.tick, log, pieces);
}

// Compacting would move the marks of an open transaction.
bool HasPastToSave(const WorldImpl& world) {
  return !world.past.empty() && world.transactions.empty();
}

std::deque<SavedTick> SavePast(WorldImpl& world) {
  std::deque<SavedTick> pieces;
  if (!HasPastToSave(world)) return pieces;
  world.bytes_of_past = 0;
  for (PastTick& past : world.past) {
    UndoLog& log = past.tick == world.tick ? world.undo_log : past.log;
    log.Compact({}, past.savepoint.next_id);
    world.bytes_of_past += past.log.end().bytes;
    SaveTick(past, log, pieces);
  }
  return pieces;
}

}  // namespace

// With some to spare, since the world may grow in the meantime.
std::size_t CellsForImage(const World& world) {
  std::size_t cells = 0;
  for (const Cohort& cohort : world.impl().entities.cohorts())
    cells += cohort.size * (cohort.archetype->column_count + kAxes);
  return cells + cells / 32;
}

class WorldImage::Entities {
 public:
  Entities(WorldImpl& world, ImageRoom room)
      : archetypes_(world.config.archetypes),
        can_rewind_(HasPastToSave(world)),
        cells_(std::move(room)) {
    CopyChunks(world);
    CopySideTables(world);
    CopyInstances(world);
  }

  std::optional<SavedEntities> Take();

 private:
  struct Block {
    std::size_t entity_config = 0;
    Tier tier = Tier::kHigh;
    Micros cohort_updated_at = 0;
    std::size_t rows = 0;
    std::size_t first_cell = 0;
    std::vector<std::pair<EntityId, Route>> routes;  // In the order of the rows.
    std::vector<Dice> dice;                          // By row, unless none has any.
  };

  void CopyChunks(const WorldImpl& world);
  void CopyPlaces(const WorldImpl& world, const Columns& from, Block& block);
  void CopySideTables(WorldImpl& world);
  void CopyInstances(const WorldImpl& world);
  // Returns how many bytes that added.
  std::size_t AddFromSideTables(EntityId id, SavedEntities& entities);

  std::vector<Archetype> archetypes_;
  bool can_rewind_;
  ImageRoom cells_;
  std::vector<Block> blocks_;
  std::size_t blocks_taken_ = 0;
  // Of the next block.
  std::size_t rows_taken_ = 0;
  std::size_t routes_taken_ = 0;

  // Sorted by id when they are first needed.
  std::vector<std::pair<EntityId, Name>> keys_;
  std::vector<SavedPin> pins_;

  std::vector<SavedEffect> effects_;  // In the order of the rows.
  std::size_t effects_taken_ = 0;
};

WorldImage::WorldImage(World& world, ImageRoom room)
    : head_{.tick = world.tick(),
            .time = world.time(),
            .paused = world.paused,
            .next_id = world.impl().entities.next_id(),
            .viewers = world.viewers(),
            .hash = StateHash(world),
            .format_version = FormatVersionOf(world)},
      entities_(std::make_unique<Entities>(world.impl(), std::move(room))),
      ticks_(SavePast(world.impl())) {
  if (ticks_.empty()) return;
  for (const Cohort& cohort : world.impl().entities.cohorts())
    head_.groups_updated_at.push_back(cohort.updated_at);
}

WorldImage::WorldImage(WorldImage&& other) noexcept = default;
WorldImage::~WorldImage() = default;

std::optional<SavedEntities> WorldImage::TakeEntities() { return entities_->Take(); }

std::optional<SavedTick> WorldImage::TakeTick() {
  if (ticks_.empty()) return std::nullopt;
  SavedTick piece = std::move(ticks_.front());
  ticks_.pop_front();
  return piece;
}

std::optional<SavedEntities> WorldImage::Entities::Take() {
  if (blocks_taken_ == blocks_.size()) return std::nullopt;
  if (blocks_taken_ == 0 && rows_taken_ == 0) {
    std::ranges::sort(keys_, {}, &std::pair<EntityId, Name>::first);
    std::ranges::sort(pins_, {}, &SavedPin::id);
  }
  const Block& block = blocks_[blocks_taken_];
  SavedEntities saved{.entity_config = block.entity_config, .tier = block.tier};
  const ConstRow rows = ConstRow(&cells_[block.first_cell], block.rows) + rows_taken_;
  std::size_t count = 0;
  for (std::size_t bytes = 0; bytes < kSideTableBytesAtOnce && rows_taken_ + count < block.rows;)
    bytes += AddFromSideTables((rows + count++).id(), saved);
  const Archetype& archetype = archetypes_[block.entity_config];
  for (std::size_t i = 0; i < count; ++i)
    saved.updated_at.push_back(std::max(block.cohort_updated_at, StampOf(archetype, rows + i)));
  SaveColumns(archetype, rows, count, can_rewind_, saved);
  if (!block.dice.empty())
    saved.dice.assign(&block.dice[rows_taken_], &block.dice[rows_taken_] + count);
  rows_taken_ = (rows_taken_ + count) % block.rows;
  if (rows_taken_ > 0) return saved;
  blocks_[blocks_taken_++] = {};
  routes_taken_ = 0;
  return saved;
}

void WorldImage::Entities::CopyChunks(const WorldImpl& world) {
  std::vector<const Columns*> originals;
  std::size_t cells = 0;
  for (const Cohort& cohort : world.entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      blocks_.push_back(
          {cohort.archetype->index, cohort.tier, cohort.updated_at, chunk.rows.size(), cells});
      originals.push_back(&chunk.rows);
      cells += chunk.rows.size() * (chunk.rows.column_count() + kAxes);
    }
  }
  if (cells_.size() < cells) cells_ = ImageRoom(cells);
  RunTasks(world.workers, blocks_.size(), world.entities.size() * kNanosToCopyAnEntity,
           [&](std::size_t i) {
             const Columns& from = *originals[i];
             const Row to(&cells_[blocks_[i].first_cell], from.size());
             CopyRows(from[0], from.size(), to, from.column_count());
             CopyPlaces(world, from, blocks_[i]);
           });
}

void WorldImage::Entities::CopyPlaces(const WorldImpl& world, const Columns& from, Block& block) {
  const Row to(&cells_[block.first_cell], from.size());
  PlaceFinder finder(world.entities.directory());
  for (std::size_t row = 0; row < from.size(); ++row) {
    const Place place = finder.Find(from[row].id());
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      (to + row)[from.column_count() + axis] = place.position()[axis];
    if (const Route* route = place.route()) block.routes.emplace_back(place.id(), *route);
    if (place.dice() == Dice()) continue;
    block.dice.resize(from.size());
    block.dice[row] = place.dice();
  }
}

void WorldImage::Entities::CopySideTables(WorldImpl& world) {
  keys_.reserve(world.entities.keys().by_id().size());
  for (const auto& [id, key] : world.entities.keys().by_id()) keys_.emplace_back(id, key);
  world.lod.classifier().ForEachSetOfPins([&](const Pins& pins) {
    for (const auto& [id, tier] : pins.by_id()) pins_.push_back({id, tier});
  });
}

void WorldImage::Entities::CopyInstances(const WorldImpl& world) {
  effects_.reserve(world.entities.CountInstances().capacity);
  for (const Cohort& cohort : world.entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      for (std::size_t row = 0; !chunk.instances.empty() && row < chunk.rows.size(); ++row) {
        const ConstEntity entity{cohort, chunk, row};
        SaveInstances(entity.view(), entity.instances(), effects_);
      }
    }
  }
}

std::size_t WorldImage::Entities::AddFromSideTables(EntityId id, SavedEntities& entities) {
  std::size_t bytes = 0;
  for (const auto& entry :
       std::ranges::equal_range(keys_, id, {}, &std::pair<EntityId, Name>::first)) {
    entities.keys.push_back({id, entry.second.text()});
    bytes += sizeof(SavedKey) + entry.second.text().size();
  }
  const auto pins = std::ranges::equal_range(pins_, id, {}, &SavedPin::id);
  entities.pins.insert(entities.pins.end(), pins.begin(), pins.end());
  for (; effects_taken_ < effects_.size() && effects_[effects_taken_].id == id; ++effects_taken_) {
    entities.effects.push_back(std::move(effects_[effects_taken_]));
    bytes += sizeof(SavedEffect) + entities.effects.back().source.text().size();
  }
  const auto& routes = blocks_[blocks_taken_].routes;
  if (routes_taken_ < routes.size() && routes[routes_taken_].first == id) {
    const SavedRoute& saved =
        entities.routes.emplace_back(SaveRoute(id, routes[routes_taken_++].second));
    bytes += sizeof(SavedRoute) + saved.waypoints.size() * sizeof(Position);
  }
  return bytes + pins.size() * sizeof(SavedPin);
}

}  // namespace tickwell
