#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/row.h"
#include "engine/entity/entity_view.h"
#include "engine/entity/instance.h"
#include "engine/entity/route.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/types.h"

namespace tickwell {

// Hears of an attribute before its value, its run or its base changes, so it can still read the old
// ones. It may hear of one twice, and not at all of what a chained rule does.
class AttributeObserver {
 public:
  virtual void BeforeChange(Slot slot) = 0;
  // Likewise of its position and its route.
  virtual void BeforeChangeOfPlace() = 0;

 protected:
  ~AttributeObserver() = default;
};

// An entity that is being updated or written: a stored one, or an EntityRecord.
struct MutableEntity {
  const Archetype& archetype;
  Row row;
  InstanceList* instance_list;  // May be null if it has none and is to get none.
  Micros updated_at;
  // These may be null if it has no route and is to get none.
  Position* position = nullptr;  // Where it stands, or the origin of its route.
  Route* route = nullptr;
  bool is_despawned = false;
  std::uint32_t events_raised = 0;
  AttributeObserver* observer = nullptr;

  void BeforeChange(Slot slot) const {
    if (observer != nullptr) observer->BeforeChange(slot);
  }
  void BeforeChange(const SlotSet& slots) const {
    for (Slot slot = 0; observer != nullptr && slot < archetype.initial.size(); ++slot) {
      if (slots[slot]) observer->BeforeChange(slot);
    }
  }
  void BeforeChangeOfPlace() const {
    if (observer != nullptr) observer->BeforeChangeOfPlace();
  }
  void BeforeChangeOfAll() const {
    BeforeChange(SlotSet().set());
    if (walks()) BeforeChangeOfPlace();
  }

  EntityView view() const { return {archetype, row, updated_at}; }

  bool walks() const { return route != nullptr && route->is_active(); }
  // It changes whenever the route ends or gets another pace.
  Micros RouteAnchor() const { return route != nullptr ? route->anchor : kNever; }
  Walker walker() const { return {*position, *route}; }
  // As of its last update.
  Position PresentPosition() const { return walks() ? walker().PositionAt(updated_at) : *position; }
  Micros Arrival() const { return walks() ? walker().Arrival(updated_at) : kNever; }

  std::span<Instance> instances() const {
    return instance_list != nullptr ? instance_list->items() : std::span<Instance>();
  }
  const Effect& EffectOf(const Instance& instance) const {
    return archetype.effects[instance.effect];
  }

  // The operation gives the event its key and its tick.
  Event& Raise(EventType type, Micros time, std::vector<Event>& events) {
    Event& event = events.emplace_back();
    event.type = type;
    event.id = row.id();
    event.entity_config = archetype.name;
    event.time = time;
    event.serial = events_raised++;
    return event;
  }
};

// All the state of one entity, as a value. Scratch copies, undo, snapshots, comparison, the hash
// and migration all work with this one description.
//
// Code that must handle every member binds them by name, as in `auto& [archetype, cells, ...]`.
// So a new member does not compile until each such place handles it.
struct EntityRecord {
  const Archetype* archetype = nullptr;
  std::vector<double> cells;  // Its row, as the archetype lays that out.
  Micros updated_at = 0;
  InstanceList instances;
  Position position{};  // Where it stands, or the origin of its route.
  Route route;
  // Time and writes have no effect on these.
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Name key;

  Row row() { return {cells.data(), 1}; }
  ConstRow row() const { return {cells.data(), 1}; }
  EntityView view() const { return {*archetype, row(), updated_at}; }
  MutableEntity Edit() { return {*archetype, row(), &instances, updated_at, &position, &route}; }
};

}  // namespace tickwell
