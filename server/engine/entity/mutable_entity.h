#pragma once

#include <span>
#include <vector>

#include "engine/base/row.h"
#include "engine/entity/active_effects.h"
#include "engine/entity/entity_view.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/units.h"

namespace tickwell {

// An entity that is being updated or written: a stored one, or an EntityRecord.
struct MutableEntity {
  const Archetype& kind;
  Row row;
  ActiveEffects* effects;  // May be null if it has none.
  Micros updated_at;
  bool is_despawned = false;

  EntityView view() const { return {kind, row, updated_at}; }

  std::span<ActiveEffect> active_effects() const {
    return effects != nullptr ? std::span(*effects) : std::span<ActiveEffect>();
  }

  // The event's tick and key are left to the operation.
  Event& Raise(EventType type, Micros time, std::vector<Event>& events) const {
    return events.emplace_back(Event{.type = type, .id = row.id(), .kind = &kind, .time = time});
  }
};

}  // namespace tickwell
