// The terms that the state hash adds up. Those that frames and commands replace in bulk are inline.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/base/hash_words.h"
#include "engine/entity/entity_view.h"
#include "engine/entity/mutable_entity.h"
#include "engine/storage/entity.h"
#include "engine/storage/kept_hash.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

enum class HashedPart : std::uint16_t {
  kPosition = 0,
  kWeight = 1,
  kKey = 2,
  kPin = 3,
  kPlainInstance = 4,
  kInstance = 5,
  kRoute = 6,
  kDice = 7,
  kFirstAttribute = 256,
  kFirstBase = 512
};

// Each term starts with a label, which tells it from every other term of every entity.
inline std::uint64_t HashLabel(EntityId id, HashedPart part) {
  constexpr std::uint64_t kLabelsPerEntity = 1024;
  static_assert(static_cast<std::size_t>(HashedPart::kFirstBase) + kMaxAttributes <=
                kLabelsPerEntity);
  return ToNumber(id) * kLabelsPerEntity + static_cast<std::uint64_t>(part);
}

inline std::uint64_t HashOfPosition(EntityId id, const Archetype& archetype, Tier tier,
                                    const Position& position) {
  return HashOfValues(HashLabel(id, HashedPart::kPosition), archetype.index, IndexOf(tier),
                      position[0], position[1], position[2]);
}

std::uint64_t HashOfKey(EntityId id, std::string_view key);
std::uint64_t HashOfPin(EntityId id, Tier tier);
std::uint64_t HashOfViewer(std::string_view name, const ViewerState& viewer);
std::uint64_t HashOfTime(Micros time);

// One entity's terms, part by part.
class EntityTerms {
 public:
  // The id is given, since reading it may be a cache miss.
  EntityTerms(EntityId id, const EntityView& state, Tier tier)
      : id_(id), state_(state), tier_(tier) {}
  EntityTerms(EntityId id, const ConstEntity& entity)
      : EntityTerms(id, {entity.archetype(), entity.row(), entity.updated_at()},
                    entity.cohort.tier) {}

  // Its position, its dice, and its route if `route` is an active one.
  HashSums OfPlace(const Position& position, const Route* route, const Dice& dice) const;
  HashSums OfPlace(Place place) const {
    return OfPlace(place.position(), place.route(), place.dice());
  }
  std::uint64_t OfDice(const Dice& dice) const;
  std::uint64_t OfRoute(const Position& origin, const Route& route) const;
  HashSums OfLastUpdate() const;
  // With its base, if it is a stat. It is 0 for the target of a chained rule.
  std::uint64_t OfAttribute(Slot slot) const;
  std::uint64_t OfChainedRules() const;
  std::uint64_t OfInstances(std::span<const Instance> instances) const;

  // All but its key, its pin and its place.
  HashSums OfAll(std::span<const Instance> instances) const;

 private:
  // A frozen entity's times are hashed relative to when it froze. That moment has no bearing on its
  // future, since the times are shifted when it thaws.
  bool IsFrozen() const { return state_.archetype.FreezesIn(tier_); }
  Micros origin() const { return IsFrozen() ? state_.updated_at : 0; }

  std::uint64_t OfInstance(const Instance& instance, std::size_t index) const;

  EntityId id_;
  EntityView state_;
  Tier tier_;
};

// Of each of a chunk's entities: all but its key, its pin and its position, or only its chained
// terms.
HashSums HashOfChunk(const Cohort& cohort, const Chunk& chunk);
HashSums HashOfChainedRules(const Cohort& cohort, const Chunk& chunk);
// Of the positions of a table's entities.
std::uint64_t HashOfPositions(const PlaceTable& table, std::span<const Cohort> cohorts);

// All of an entity's terms. The world's hash does not use this, since it sums keys and pins apart.
std::uint64_t HashOfRecord(const EntityRecord& record);

// The rest keeps the hash up to date when a stored entity changes.

// All but its key and its pin.
HashSums HashOfEntity(const ConstEntity& entity);

// For an entity that has just come, or is about to go.
inline void DepositInHash(KeptHash& hash, const ConstEntity& entity) {
  if (hash.is_kept()) hash.Add(entity.cohort, HashOfEntity(entity), 1);
}

inline void WithdrawFromHash(KeptHash& hash, const ConstEntity& entity) {
  if (hash.is_kept()) hash.Add(entity.cohort, -HashOfEntity(entity), 1);
}

// Updates the hash for one update or write. Most change one attribute or none, so it replaces only
// the terms of the attributes that it is told of. Construct it before anything changes.
class HashedChange final : public AttributeObserver {
 public:
  // It does nothing unless the hash is kept. `next_tier` is for an entity that changes its tier.
  HashedChange(const KeptHash& hash, EntityId id, const ConstEntity& entity, MutableEntity& state,
               std::optional<Tier> next_tier = std::nullopt)
      : id_(id), old_cohort_(entity.cohort), old_updated_at_(state.updated_at) {
    if (hash.is_kept()) Begin(entity, state, next_tier);
  }

  void BeforeChange(Slot slot) override;
  void BeforeChangeOfPlace() override;

  // Call either with the changed entity, after Close. The first returns what to add to the hash.
  HashSums Finish(const ConstEntity& entity) {
    if (!old_terms_) return {};
    HashSums sums = NewSums(entity);
    return sums += -old_sums_;
  }
  // The second is for a change of tier, and adds to the sums of the two cohorts.
  void Finish(const ConstEntity& entity, HashSums& of_old_cohort, HashSums& of_new_cohort) {
    if (!old_terms_) return;
    of_new_cohort += NewSums(entity);
    of_old_cohort += -old_sums_;
  }

 private:
  void Begin(const ConstEntity& entity, MutableEntity& state, std::optional<Tier> next_tier);
  // It completes `old_sums_` too.
  HashSums NewSums(const ConstEntity& entity);

  EntityId id_;
  const Cohort& old_cohort_;
  Micros old_updated_at_;
  std::optional<EntityTerms> old_terms_;
  HashSums old_sums_;

  bool changes_place_ = false;
  SlotSet changed_;
  // The same as a list. Not zeroed, which would cost more than most changes.
  std::array<std::uint8_t, kMaxAttributes> changed_list_;
  std::size_t changed_count_ = 0;
};

}  // namespace tickwell
