#include "engine/storage/hash_terms.h"

#include <cstddef>
#include <span>

#include "engine/base/hash_words.h"
#include "engine/entity/entity_view.h"
#include "engine/limits.h"

namespace tickwell {
namespace {

// Each term starts with a label, which tells it from every other term of every entity.
enum class Part : std::uint16_t {
  kPlace = 0,
  kWeight = 1,
  kKey = 2,
  kPin = 3,
  kPlainInstance = 4,
  kInstance = 5,
  kFirstAttribute = 256,
  kFirstBase = 512
};
constexpr std::uint64_t kLabelsPerEntity = 1024;
static_assert(static_cast<std::size_t>(Part::kFirstBase) + kMaxAttributes <= kLabelsPerEntity);

std::uint64_t Label(EntityId id, Part part) {
  return ToNumber(id) * kLabelsPerEntity + static_cast<std::uint64_t>(part);
}

Micros Since(Micros origin, Micros instant) {
  return instant == kNever ? kNever : instant - origin;
}

// Instants count from `origin`.
std::uint64_t HashOfAttribute(const EntityView& state, Slot slot, Micros origin) {
  const std::uint64_t label = Label(state.row.id(), Part::kFirstAttribute) + slot;
  const double cell = state.row.attribute(slot);
  const Rule* rule = state.kind.RuleFor(slot);
  if (rule == nullptr) return HashOfValues(label, cell);
  const Micros anchor = state.Anchor(*rule);
  if (rule->chained) return HashOfValues(label, cell, Since(state.updated_at, anchor));
  return HashOfValues(label, cell, Since(origin, anchor), Run(*rule, state.row).rate());
}

std::uint64_t HashOfInstance(const EntityView& state, const Instance& instance, std::size_t place,
                             Micros origin) {
  const EntityId id = state.row.id();
  const CompiledEffect& effect = state.kind.effects[instance.effect];
  const Micros end = Since(origin, instance.ends_at());
  if (effect.IsPlain() && instance.source.empty())
    return HashOfValues(Label(id, Part::kPlainInstance), effect.name, instance.strength, end);
  const Micros clock = instance.clock() - (instance.IsProgressing(effect) ? origin : 0);
  return HashOfValues(Label(id, Part::kInstance), instance.effect, place, instance.strength, end,
                      instance.source.hash(), bool{instance.is_awake}, clock);
}

HashSums HashOfState(const EntityView& state, Tier tier, std::span<const Instance> instances) {
  const Archetype& kind = state.kind;
  const EntityId id = state.row.id();
  // When an entity froze has no bearing on its future, since its instants move on as it thaws.
  const bool is_frozen = kind.FreezesIn(tier);
  const Micros origin = is_frozen ? state.updated_at : 0;

  const auto [x, y, z] = state.row.position();
  HashSums sums{.terms = HashOfValues(Label(id, Part::kPlace), kind.index, IndexOf(tier), x, y, z),
                .weights = HashOfValues(Label(id, Part::kWeight)) | 1};
  sums.weighted_times = sums.weights * HashOfTime(is_frozen ? kNever : state.updated_at);
  for (Slot slot = 0; slot < kind.initial.size(); ++slot) {
    sums.terms += HashOfAttribute(state, slot, origin);
  }
  for (const Stat& stat : kind.stats)
    sums.terms +=
        HashOfValues(Label(id, Part::kFirstBase) + stat.slot, state.row[stat.base_column]);
  for (std::size_t i = 0; i < instances.size(); ++i)
    sums.terms += HashOfInstance(state, instances[i], i, origin);
  return sums;
}

}  // namespace

std::uint64_t HashOfKey(EntityId id, std::string_view key) {
  return HashOfValues(Label(id, Part::kKey), key);
}

std::uint64_t HashOfPin(EntityId id, Tier tier) {
  return HashOfValues(Label(id, Part::kPin), IndexOf(tier));
}

std::uint64_t HashOfViewer(std::string_view name, const Position& position, Micros expires_at) {
  return HashOfValues(name, position[0], position[1], position[2], expires_at);
}

std::uint64_t HashOfTime(Micros time) { return HashOfValues(time); }

[[gnu::flatten]] HashSums HashOfEntity(const ConstEntity& entity) {
  return HashOfState({entity.kind(), entity.row(), entity.updated_at()}, entity.cohort.tier,
                     entity.instances());
}

std::uint64_t HashOfRecord(const EntityRecord& record) {
  const auto& [kind, cells, updated_at, instances, tier, pin, key] = record;
  const EntityId id = record.row().id();
  return HashOfState(record.view(), tier, instances.items()).total() +
         (pin ? HashOfPin(id, *pin) : 0) + (key ? HashOfKey(id, *key) : 0);
}

}  // namespace tickwell
