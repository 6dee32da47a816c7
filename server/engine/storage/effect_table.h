#pragma once

#include <unordered_map>

#include "engine/entity/active_effects.h"
#include "engine/units.h"

namespace tickwell {

// The active effects of the entities that have any, so that the others pay nothing. Threads may
// change the effects of different entities at once, as long as none adds or removes an entity.
class EffectTable {
 public:
  bool empty() const { return effects_.empty(); }

  const std::unordered_map<EntityId, ActiveEffects>& by_id() const { return effects_; }

  // Null if the entity has none.
  ActiveEffects* Find(EntityId id) { return FindIn(effects_, id); }
  const ActiveEffects* Find(EntityId id) const { return FindIn(effects_, id); }

  ActiveEffects& FindOrAdd(EntityId id) { return effects_[id]; }

  void Remove(EntityId id) {
    if (!effects_.empty()) effects_.erase(id);
  }

  void RemoveIfEmpty(EntityId id) {
    if (const ActiveEffects* effects = Find(id); effects != nullptr && effects->empty()) Remove(id);
  }

 private:
  template <typename Map>
  static auto FindIn(Map& map, EntityId id) -> decltype(&map.at(id)) {
    if (map.empty()) return nullptr;
    const auto found = map.find(id);
    return found != map.end() ? &found->second : nullptr;
  }

  std::unordered_map<EntityId, ActiveEffects> effects_;
};

}  // namespace tickwell
