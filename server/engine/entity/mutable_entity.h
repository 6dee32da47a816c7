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
  // Likewise of its position, its route and its dice.
  virtual void BeforeChangeOfPlace() = 0;

 protected:
  ~AttributeObserver() = default;
};

// An action that waits for its turn.
struct QueuedAction {
  const Action* action = nullptr;
  double strength = 1;
  Name cause_effect;
  Name cause_source;
};

// Whether its cuts must be made in the frame that holds them, since others depend on it.
inline bool IsPrompt(const Archetype& archetype, std::span<const Instance> instances, bool walks) {
  return walks || (archetype.has_auras &&
                   (archetype.is_always_prompt || LeadToAura(instances, archetype.effects)));
}

// An entity that is being updated or written: a stored one, or an EntityRecord.
struct MutableEntity {
  const Archetype& archetype;
  Row row;
  InstanceList* instance_list;  // May be null if it has none.
  Micros updated_at;
  // These may be null if it has no route and is to get none.
  Position* position = nullptr;  // Where it stands, or the origin of its route.
  Route* route = nullptr;
  Dice* dice = nullptr;  // May be null if its archetype never rolls.
  bool is_despawned = false;
  bool is_offline = false;  // Whether it is living through an import's `elapsed`.
  // Whether its route or its auras have changed, so that the world's indexes must hear of it.
  bool must_retrack = false;
  double top_pace = 0;  // The fastest that it has had, if its pace has changed or ended.
  std::uint32_t events_raised = 0;
  AttributeObserver* observer = nullptr;
  std::vector<QueuedAction> actions;  // Empty between two instants.

  // Whoever stores the entity must account for these; see ListToGrow.
  InstanceList first_instances;
  std::optional<std::size_t> capacity_before_growth;

  // Its instances, for a caller that may add one.
  InstanceList& ListToGrow() {
    if (instance_list == nullptr) instance_list = &first_instances;
    if (!capacity_before_growth) capacity_before_growth = instance_list->capacity();
    return *instance_list;
  }

  void Queue(std::span<const Action> list, double strength = 1, const Name& effect = {},
             const Name& source = {}) {
    for (const Action& action : list) actions.push_back({&action, strength, effect, source});
  }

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
    if (walks() || archetype.rolls) BeforeChangeOfPlace();
  }

  EntityView view() const { return {archetype, row, updated_at}; }

  bool walks() const { return route != nullptr && route->is_active(); }
  bool is_prompt() const {
    return walks() || (archetype.has_auras && IsPrompt(archetype, instances(), false));
  }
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
  bool IsPaused(const Effect& effect) const { return is_offline && effect.pauses_offline; }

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
  Dice dice;
  // Time and writes have no effect on these.
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Name key;

  Row row() { return {cells.data(), 1}; }
  ConstRow row() const { return {cells.data(), 1}; }
  EntityView view() const { return {*archetype, row(), updated_at}; }
  MutableEntity Edit() {
    return {*archetype, row(), &instances, updated_at, &position, &route, &dice};
  }
};

}  // namespace tickwell
