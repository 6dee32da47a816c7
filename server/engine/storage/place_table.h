// What is kept of entities in the order of their ids, apart from cohorts: where each has its row,
// where it is in space, and when that must next be looked at. So a Move reads no row, and a change
// of tier moves no position.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "engine/entity/route.h"
#include "engine/storage/deadline_index.h"
#include "engine/types.h"

namespace tickwell {

struct Location {
  std::uint16_t cohort = 0;
  std::uint16_t row = 0;
  std::uint32_t chunk = 0;
};

// Says when an entity must next be looked at. Whoever moves or rechecks it needs both parts.
struct Tether {
  // How far it may move before its leaf of an octree, or its tier, can be wrong. So nearly every
  // move only shortens this. A walker's leash runs out at a time instead; see leash.h.
  float leash = std::numeric_limits<float>::infinity();
  // With LOD: the reading of the odometer at which its tier must be checked again.
  float recheck = std::numeric_limits<float>::infinity();
};

// The entities of one range of ids, as dense columns. A column that none of them needs is empty.
class PlaceTable {
 public:
  static constexpr std::size_t kIds = 16'384;
  static constexpr std::uint16_t kNone = UINT16_MAX;

  explicit PlaceTable(EntityId first_id) : first_id_(first_id) {}

  EntityId first_id() const { return first_id_; }
  std::size_t size() const { return locations.size(); }
  EntityId IdAt(std::size_t index) const {
    return first_id_ + (offsets_.empty() ? index : offsets_[index]);
  }
  // An offset counts from the first id. The result is kNone if there is no such entity.
  std::size_t IndexOf(std::size_t offset) const {
    if (offsets_.empty()) return offset < size() ? offset : kNone;
    return indexes_ ? (*indexes_)[offset] : Search(offset);
  }
  // How many entities are sure to have their offset as their index: all, or none.
  std::size_t direct_size() const { return offsets_.empty() ? size() : 0; }
  void PrefetchIndexOf(std::size_t offset) const {
    if (indexes_) Prefetch((*indexes_)[offset]);
  }
  // The least offset in use from this one on.
  std::optional<std::size_t> FirstOffsetFrom(std::size_t offset) const;

  // Returns its index. `more_to_come` says how many are about to follow.
  std::size_t Add(std::size_t offset, std::size_t more_to_come);
  // The last entity takes its index.
  void Remove(std::size_t index);
  // Gives the table its tethers and leaves, unless it has them.
  void AddTethers();
  // Likewise.
  void AddDice();
  void AddAuraChecks();

  // Its index among the routes, or kNone. One that has ended counts until it is removed.
  std::size_t RouteIndexOf(std::size_t index) const {
    return route_indexes.empty() ? kNone : route_indexes[index];
  }
  void SetRoute(std::size_t index, Route route);
  void RemoveRoute(std::size_t index);
  // To be called when a route has been given another pace.
  void NotePace(std::size_t index);
  double FastestPace();

  std::size_t bytes() const;
  // The part of that which is for routes.
  std::size_t route_bytes() const;

  std::vector<Location> locations;
  std::vector<Position> positions;  // Of one that walks, the origin of its route.
  std::vector<Tether, LineAllocator<Tether>> tethers;
  std::vector<std::uint32_t> leaves;  // In an octree.
  DeadlineIndex recheck_index;
  std::vector<std::uint16_t> route_indexes;
  std::vector<Dice> dice;
  // When an aura's edge may next have passed it, unless something changes.
  std::vector<double, LineAllocator<double>> aura_checks;
  DeadlineIndex aura_index;

  // These have an item for each route.
  std::vector<Route, LineAllocator<Route>> routes;
  std::vector<std::uint16_t> walkers;                   // The index of its entity.
  std::vector<double, LineAllocator<double>> expiries;  // When its leash runs out.
  DeadlineIndex expiry_index;

 private:
  // A table with this few entities searches its offsets, and has no table for them.
  static constexpr std::size_t kMaxSearched = 256;

  std::size_t Search(std::size_t offset) const;
  void ListOffsets();
  void MakeOrDropTable();
  template <typename Visit>
  void ForEachColumn(const Visit& visit);
  template <typename Column, typename Item>
  void AddColumn(Column& column, const Item& item);
  void Reserve(std::size_t entities);
  void ReserveRoutes(std::size_t count);

  // Empty as long as every entity's index is its offset, which spares a lookup its cache miss.
  std::vector<std::uint16_t> offsets_;
  std::unique_ptr<std::array<std::uint16_t, kIds>> indexes_;  // By offset.
  EntityId first_id_;

  std::size_t waypoint_bytes_ = 0;
  double fastest_pace_ = 0;
  std::optional<EntityId> fastest_;  // Without one, `fastest_pace_` is only an upper bound.
};

// An entity's index in its table. It lasts until an entity is removed.
struct Place {
  PlaceTable* table = nullptr;
  std::size_t index = PlaceTable::kNone;

  bool exists() const { return index != PlaceTable::kNone; }
  EntityId id() const { return table->IdAt(index); }
  Location& location() const { return table->locations[index]; }
  Position& position() const { return table->positions[index]; }
  std::uint32_t& leaf() const { return table->leaves[index]; }
  Tether& tether() const { return table->tethers[index]; }

  Dice dice() const { return table->dice.empty() ? Dice() : stored_dice(); }
  Dice& stored_dice() const { return table->dice[index]; }

  // Null unless it has one that is active.
  Route* route() const {
    const std::size_t route_index = table->RouteIndexOf(index);
    if (route_index == PlaceTable::kNone || !table->routes[route_index].is_active()) return nullptr;
    return &table->routes[route_index];
  }
};

}  // namespace tickwell
