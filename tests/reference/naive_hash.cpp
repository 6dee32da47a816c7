#include "reference/naive_hash.h"

#include <xxhash.h>

#include <bit>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/lod/schedule.h"
#include "engine/regeneration/entity_state.h"

namespace tickwell::reference {
namespace {

template <typename Value>
std::uint64_t Word(const Value& value) {
  if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<std::uint64_t>(value + 0.0);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return XXH3_64bits(value.data(), value.size());
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <typename... Values>
std::uint64_t H(const Values&... values) {
  const std::vector<std::uint64_t> words = {Word(values)...};
  return XXH3_64bits(words.data(), words.size() * 8);
}

std::uint64_t SumOfTerms(const World& world, EntityId id) {
  const ConstEntity entity = world.entities[id];
  const EntityTemplate& kind = entity.kind();
  const EntityState state{kind, entity.row(), entity.updated_at()};
  const bool frozen = IsFrozen(entity.cohort);
  const auto instant = [&](Micros time, bool is_relative) {
    return is_relative && time != kNever ? time - state.updated_at : time;
  };
  const std::uint64_t label = ToNumber(id) * 1024;
  const auto [x, y, z] = state.row.position();

  std::uint64_t sum = H(label, kind.index, entity.cohort.tier, x, y, z);
  sum += (H(label + 1) | 1) * H(frozen ? kNever : state.updated_at);
  if (const Key key = world.entities.keys().Of(id)) sum += H(label + 2, *key);
  if (const auto pin = world.lod.PinOf(kind, id)) sum += H(label + 3, *pin);
  if (const ActiveEffects* effects = world.entities.effects().Find(id)) {
    for (const auto& [effect, strength, end] : *effects)
      sum += H(label + 4, effect->name, strength, instant(end, frozen));
  }
  for (Slot slot = 0; slot < kind.initial.size(); ++slot) {
    const Rule* rule = kind.RuleFor(slot);
    const double cell = state.row.attribute(slot);
    if (rule == nullptr) {
      sum += H(label + 256 + slot, cell);
    } else if (rule->chained) {
      sum += H(label + 256 + slot, cell, instant(state.Anchor(*rule), true));
    } else {
      sum += H(label + 256 + slot, cell, instant(state.Anchor(*rule), frozen), state.Rate(*rule));
    }
  }
  return sum;
}

}  // namespace

std::uint64_t NaiveHash(const World& world) {
  std::uint64_t entities = 0;
  for (auto id = world.entities.IdAfter({}); id; id = world.entities.IdAfter(*id))
    entities += SumOfTerms(world, *id);
  std::uint64_t viewers = 0;
  for (const auto& [name, viewer] : world.viewers.by_name()) {
    const auto [x, y, z] = viewer.position;
    viewers += H(name, x, y, z, viewer.expires_at);
  }
  return H(world.config.hash,
           H(world.tick, world.time, world.paused, world.entities.next_id(), viewers, entities));
}

}  // namespace tickwell::reference
