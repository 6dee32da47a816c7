#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "calls/world_state.h"
#include "common/lattice.h"
#include "engine/hosting.h"
#include "host/subscription_list.h"

namespace tickwell::host {

struct AreaSubscription;

// Finds the viewers whose surroundings hold a point. Each is filed in the few cells that it
// touches, of a lattice that suits its size, so a search takes one look for each size that is in
// use.
class AreaGrid {
 public:
  struct Entry {
    Sphere surroundings;
    AreaSubscription* subscription = nullptr;
    Neighbourhood* neighbourhood = nullptr;
  };

  void Insert(const Entry& entry);
  // Takes the same entry as was inserted.
  void Remove(const Entry& entry);

  template <typename Visit>
  void ForEachAround(const Position& point, const Visit& visit) const {
    for (const auto& [side, layer] : layers_) {
      const auto cell = layer.cells.find(layer.CellOf(point));
      if (cell == layer.cells.end()) continue;
      for (const Entry& entry : cell->second) {
        if (entry.surroundings.Contains(point)) visit(entry);
      }
    }
  }

 private:
  using Cell = std::array<std::int64_t, kAxes>;

  // The table mixes the bits further.
  struct CellHash {
    std::size_t operator()(const Cell& cell) const {
      const auto word = [&](std::size_t axis) { return static_cast<std::size_t>(cell[axis]); };
      return word(0) + (word(1) << 21) + (word(2) << 42);
    }
  };

  struct Layer {
    Lattice lattice;
    boost::unordered_flat_map<Cell, boost::container::small_vector<Entry, 4>, CellHash> cells;

    Cell CellOf(const Position& point, double offset = 0) const {
      return {lattice.CellOf(point[0] + offset), lattice.CellOf(point[1] + offset),
              lattice.CellOf(point[2] + offset)};
    }
  };

  Layer& LayerFor(const Sphere& sphere);
  template <typename Visit>
  static void ForEachCell(const Layer& layer, const Sphere& sphere, const Visit& visit);

  std::map<double, Layer> layers_;  // By the side of their cells.
};

// One area, and where its index has filed it.
struct AreaSubscription {
  using Schedule = std::multimap<Micros, AreaSubscription*>;

  // Called in the middle of a change, so it must only arrange for later work.
  std::function<void()> on_news;
  bool has_news = true;  // Whether an update might find something.
  Area area;
  Tries tries;
  bool was_rewound = false;  // So that its client must hear of the time, even without a new row.

  std::optional<Schedule::iterator> in_schedule;
  std::size_t weight = 0;
};

// Tells each of a world's areas of the changes that concern it. The cost follows the number of
// changes, and not of areas or entities. A change finds its areas by position, a viewer by name,
// and the passing of time by a schedule. Only a frame in which someone walks looks at every area.
//
// Not thread-safe: use it, and its subscriptions, on the world's strand.
class AreaIndex {
 public:
  // It may be dropped on any thread, which ends the subscription.
  using Handle = std::shared_ptr<AreaSubscription>;

  Handle Subscribe(Area area, std::function<void()> on_news);
  // As Area::UpdateChanged.
  Result<const AreaUpdate*> Update(AreaSubscription& subscription, World& world,
                                   const Area::Admit& admit);
  bool empty() const { return subscriptions_.empty(); }

  // To be called right after each frame or call.
  void NoteEvents(const World& world, std::span<const Event> events);
  // To be called after each turn of the world, with what that has touched.
  void NoteChanges(const calls::WorldState& state, const Touched& touched);
  // For a world that has been replaced or closed.
  void MarkAll();
  void NoteRewind(const World& world);

 private:
  static void Notify(AreaSubscription& subscription);
  Area::Refile RefileInGrid(AreaSubscription& subscription);
  void Reschedule(AreaSubscription& subscription);
  bool MarkAllIfCheaper(std::size_t changes);
  void Mark(EntityId id, const Position& position) const;
  void MarkTouched(const World& world, const Touched& touched);
  void MarkViewers(std::span<const std::string> viewers);
  void NotifyThoseDue(Micros now);
  void Unschedule(AreaSubscription& subscription);
  void RemoveEnded();

  SubscriptionList<AreaSubscription> subscriptions_;
  AreaUpdate update_;
  AreaGrid grid_;
  std::unordered_multimap<std::string_view, AreaSubscription*> by_viewer_;
  std::vector<AreaSubscription*> with_prefix_;
  AreaSubscription::Schedule schedule_;
  std::size_t weight_ = 0;  // About as many changes cost as much as reading all areas afresh.
  double time_scale_ = 0;
  DistanceWalked walked_;
};

}  // namespace tickwell::host
