#include "engine/storage/entity_store.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "engine/types.h"

namespace tickwell {
namespace {

constexpr std::size_t kMaxIn16Bits = std::numeric_limits<std::uint16_t>::max();
static_assert(kMaxEntityConfigs * kTiers.size() * kSpreadGroups <= kMaxIn16Bits);

std::size_t SpreadGroups(const Archetype& archetype) {
  return archetype.lod && archetype.lod->spread ? kSpreadGroups : 1;
}

void MoveRow(const Entity& from, const Entity& to) {
  const Archetype& archetype = from.archetype();
  CopyRow(from.row(), to.row(), archetype.column_count);
  NoteDeadlines(to);
  if (!from.chunk.instances.empty())
    to.chunk.instances.Put(to.index, from.chunk.instances.Take(from.index));
}

}  // namespace

EntityStore::EntityStore(std::span<const Archetype> archetypes, std::size_t chunk_capacity) {
  for (const Archetype& archetype : archetypes) {
    first_cohort_.push_back(cohorts_.size());
    // A `Location` has 16 bits for the row.
    std::size_t capacity =
        std::min(Columns::RowsIn(kHugePageBytes, archetype.column_count), kMaxIn16Bits);
    if (chunk_capacity > 0) capacity = std::min(capacity, chunk_capacity);
    for (const Tier tier : std::span(kTiers).first(archetype.lod ? kTiers.size() : 1)) {
      for (std::size_t group = 0; group < SpreadGroups(archetype); ++group) {
        cohorts_.push_back({.index = cohorts_.size(),
                            .archetype = &archetype,
                            .directory = directory_.get(),
                            .tier = tier,
                            .spread_group = group,
                            .chunk_capacity = capacity});
      }
    }
  }
  first_cohort_.push_back(cohorts_.size());
}

EntityStore::InstanceTotals EntityStore::CountInstances() const {
  InstanceTotals totals;
  for (const Cohort& cohort : cohorts_) {
    if (cohort.archetype->effects.empty()) break;
    for (const Chunk& chunk : cohort.chunks) {
      totals.capacity += chunk.instances.capacity();
      totals.bytes += chunk.instances.bytes();
    }
  }
  return totals;
}

Entity EntityStore::Add(EntityId id, const Archetype& archetype, Tier tier,
                        std::size_t more_to_come, std::size_t more_ids) {
  const Location location =
      AppendRow(archetype, tier, id,
                SpreadGroups(archetype) > 1 ? more_to_come / kSpreadGroups : more_to_come);
  const Place place = directory_->Add(id, more_ids);
  place.location() = location;
  if (archetype.rolls) place.table->AddDice();
  if (archetype.has_auras) place.table->AddAuraChecks();
  At(location).row().set_id(id);
  ++size_;
  return At(location);
}

void EntityStore::Remove(EntityId id) {
  const Place place = Find(id);
  RemoveRow(place.location());
  directory_->Remove(place);
  keys_.Remove(id);
  --size_;
}

Entity EntityStore::MoveToTier(EntityId id, Tier tier) {
  Location& location = Find(id).location();
  const Location from = std::exchange(location, AppendRow(At(location).archetype(), tier, id, 0));
  MoveRow(At(from), At(location));
  RemoveRow(from);
  return At(location);
}

Location EntityStore::AppendRow(const Archetype& archetype, Tier tier, EntityId id,
                                std::size_t more_to_come) {
  const std::size_t groups = SpreadGroups(archetype);
  const std::size_t index =
      first_cohort_[archetype.index] + IndexOf(tier) * groups + (ToNumber(id) & (groups - 1));
  Cohort& cohort = cohorts_[index];
  if (cohort.chunks.empty() || cohort.chunks.back().rows.size() == cohort.chunk_capacity) {
    cohort.chunks.push_back({.rows = Columns(archetype.column_count)});
  }
  Columns& rows = cohort.chunks.back().rows;
  const Location location{.cohort = static_cast<std::uint16_t>(index),
                          .row = static_cast<std::uint16_t>(rows.size()),
                          .chunk = static_cast<std::uint32_t>(cohort.chunks.size() - 1)};
  rows.Append(more_to_come, cohort.chunk_capacity);
  ++cohort.size;
  return location;
}

// The cohort's last row fills the gap, which keeps every chunk dense.
void EntityStore::RemoveRow(Location location) {
  const Entity gap = At(location);
  if (!gap.chunk.instances.empty()) gap.chunk.instances.Take(gap.index);
  Cohort& cohort = gap.cohort;
  Chunk& last_chunk = cohort.chunks.back();
  const Entity last{cohort, last_chunk, last_chunk.rows.size() - 1};
  if (&last.chunk != &gap.chunk || last.index != gap.index) {
    MoveRow(last, gap);
    gap.place().location() = location;
  }
  last_chunk.rows.RemoveLast();
  if (last_chunk.rows.size() == 0) cohort.chunks.pop_back();
  --cohort.size;
}

}  // namespace tickwell
