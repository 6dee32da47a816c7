#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/rules/archetype.h"
#include "engine/storage/cohort.h"
#include "engine/storage/directory.h"
#include "engine/storage/entity.h"
#include "engine/storage/kept_hash.h"
#include "engine/storage/name_tables.h"
#include "engine/types.h"

namespace tickwell {

// All the entities of a world, packed into chunks. It knows where rows are, not what they mean.
class EntityStore {
 public:
  // The archetypes must outlive the store. A `chunk_capacity` of 0 fills a huge page.
  EntityStore(std::span<const Archetype> archetypes, std::size_t chunk_capacity);

  std::size_t size() const { return size_; }
  EntityId next_id() const { return next_id_; }
  void set_next_id(EntityId id) { next_id_ = id; }

  // Removing an entity removes its key.
  Keys& keys() { return keys_; }
  const Keys& keys() const { return keys_; }

  // Whoever changes an entity keeps this up. See HashedChange.
  KeptHash& hash() { return hash_; }
  const KeptHash& hash() const { return hash_; }

  std::span<Cohort> cohorts() { return cohorts_; }
  std::span<const Cohort> cohorts() const { return cohorts_; }
  std::span<Cohort> CohortsOf(const Archetype& archetype) { return SliceFor(archetype, cohorts()); }
  std::span<const Cohort> CohortsOf(const Archetype& archetype) const {
    return SliceFor(archetype, cohorts());
  }

  struct InstanceTotals {
    std::size_t capacity = 0;  // How many their lists have room for.
    std::size_t bytes = 0;
  };
  InstanceTotals CountInstances() const;

  const Directory& directory() const { return *directory_; }
  Place Find(EntityId id) const { return directory_->Find(id); }
  bool Contains(EntityId id) const { return Find(id).exists(); }
  std::optional<EntityId> IdAfter(EntityId id) const { return directory_->Next(id); }
  void PrefetchLocation(EntityId id) const {
    if (const Place place = Find(id); place.exists()) Prefetch(place.location());
  }

  const Cohort& CohortAt(Place place) const { return cohorts_[place.location().cohort]; }
  // A location lasts as long as a view of its entity does.
  Entity At(Location location) {
    Cohort& cohort = cohorts_[location.cohort];
    return {cohort, cohort.chunks[location.chunk], location.row};
  }
  ConstEntity At(Location location) const {
    const Cohort& cohort = cohorts_[location.cohort];
    return {cohort, cohort.chunks[location.chunk], location.row};
  }

  // The entity must exist.
  Entity operator[](EntityId id) { return At(Find(id).location()); }
  ConstEntity operator[](EntityId id) const { return At(Find(id).location()); }

  // The time by which its route is read when the world's is `now`.
  Micros ClockAt(Place place, Micros now) const {
    return IsFrozen(CohortAt(place)) ? At(place.location()).updated_at() : now;
  }
  Position PositionAt(Place place, Micros now) const {
    const Route* route = place.route();
    if (route == nullptr) return place.position();
    return Walker(place.position(), *route).PositionAt(ClockAt(place, now));
  }

  // Adds an entity with this id, and leaves its other cells and its position to the caller.
  // `more_to_come` says how many of its kind follow at once, so that a large batch goes straight
  // into full-size chunks, and `more_ids` how many of the next ids do.
  Entity Add(EntityId id, const Archetype& archetype, Tier tier, std::size_t more_to_come,
             std::size_t more_ids);
  void Remove(EntityId id);
  // Threads may call it for different archetypes or spread groups.
  Entity MoveToTier(EntityId id, Tier tier);

 private:
  template <typename Cohorts>
  Cohorts SliceFor(const Archetype& archetype, Cohorts all) const {
    return all.first(first_cohort_[archetype.index + 1]).subspan(first_cohort_[archetype.index]);
  }

  Location AppendRow(const Archetype& archetype, Tier tier, EntityId id, std::size_t more_to_come);
  void RemoveRow(Location location);

  std::vector<Cohort> cohorts_;            // By archetype, then tier, then spread group.
  std::vector<std::size_t> first_cohort_;  // By archetype, with the end after the last.
  std::unique_ptr<Directory> directory_ = std::make_unique<Directory>();  // Cohorts point to it.
  Keys keys_;
  KeptHash hash_;
  EntityId next_id_{1};
  std::size_t size_ = 0;
};

}  // namespace tickwell
