// The terms that the state hash adds up.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/entity/entity_record.h"
#include "engine/storage/cohort_hash.h"
#include "engine/storage/entity.h"
#include "engine/units.h"

namespace tickwell {

std::uint64_t HashOfKey(EntityId id, std::string_view key);
std::uint64_t HashOfPin(EntityId id, Tier tier);
std::uint64_t HashOfViewer(std::string_view name, const Position& position, Micros expires_at);
std::uint64_t HashOfTime(Micros time);

// All of an entity but its key and its pin.
HashSums HashOfEntity(const ConstEntity& entity);

// All of an entity's terms. The world's hash does not use this, since it sums keys and pins apart.
std::uint64_t HashOfRecord(const EntityRecord& record);

// Every change to a stored entity stands between these two.
inline void WithdrawFromHash(const Entity& entity) {
  CohortHash& hash = entity.cohort.hash;
  if (hash.is_kept()) hash.Add(-HashOfEntity(entity), 1, entity.cohort.size);
}

inline void DepositInHash(const Entity& entity) {
  CohortHash& hash = entity.cohort.hash;
  if (hash.is_kept()) hash.Add(HashOfEntity(entity), 1, entity.cohort.size);
}

}  // namespace tickwell
