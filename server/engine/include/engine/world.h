#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/event.h"
#include "engine/status.h"
#include "engine/types.h"

namespace tickwell {

// It must call `task(i)` once for each i below `count`, in any order and on any threads, and return
// when all have returned.
using ParallelFor =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

// The threads that the engine borrows, such as a game's job system.
struct Workers {
  // Without one, all work stays on the calling thread.
  ParallelFor parallel_for;
  // Shorter work stays on the calling thread, since waking another thread would take longer.
  std::size_t min_shared_nanos = 100'000;
};

// How a world is stored and run. None of it ever shows in a result.
struct WorldOptions {
  Workers workers;
  std::size_t chunk_capacity = 0;  // In entities. 0 fills a huge page.
};

struct ViewerState {
  Position position{};
  Micros expires_at = kNever;
  EntityId follow{};  // Unless it is 0, `position` is that of this entity.
};

using ViewersByName = std::map<std::string, ViewerState, std::less<>>;

// The entities of one entity config.
struct Population {
  Name entity_config;
  std::array<std::size_t, kTiers.size()> by_tier{};
  std::vector<double> tier_distances;  // Of the first three tiers. Empty without LOD.
};

struct WorldImpl;

// One simulation, as CreateWorld makes it. One thread at a time may use it.
class World {
 public:
  explicit World(std::unique_ptr<WorldImpl> impl);
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  // The number of frames so far, and their total length.
  std::uint64_t tick() const;
  Micros time() const;
  std::uint32_t tick_rate() const;
  // All that happened in the latest frame, Spawn, Despawn, Modify, Walk, import or UpdateConfig,
  // in order.
  const std::vector<Event>& events() const;

  std::size_t entity_count() const;
  std::array<std::size_t, kTiers.size()> CountByTier() const;
  bool Contains(EntityId id) const;
  std::optional<EntityId> FindKey(std::string_view key) const;
  // Each is empty if there is none.
  Name KeyOf(EntityId id) const;
  Name EntityConfigOf(EntityId id) const;
  std::vector<Population> Populations() const;  // In the order of the config.
  const ViewersByName& viewers() const;

  // By slot. UpdateConfig may change the slots.
  const std::vector<std::string>& attribute_names() const;
  // The name may be in any letter case.
  std::optional<Slot> FindAttribute(std::string_view name) const;
  // One attribute of one entity, as GetEntities would give it, at a small part of the cost.
  Result<double> ReadAttribute(EntityId id, Slot slot, bool projected = false) const;

  // For the engine and its tests.
  WorldImpl& impl() { return *impl_; }
  const WorldImpl& impl() const { return *impl_; }

  // A paused world refuses to step. This is part of the state and its hash.
  bool paused = false;

 private:
  std::unique_ptr<WorldImpl> impl_;
};

// 64 bits over all that can affect the world's future, and nothing of how it is stored or run.
//
// The first call reads every entity. A later one costs what has changed since the one before, which
// includes every entity that a chained rule has updated, and every position after a large Move. It
// changes nothing that can be seen.
std::uint64_t StateHash(World& world);

// StateHash without the config, to compare worlds whose rules differ.
std::uint64_t HashWithoutConfig(World& world);

// One field that two worlds disagree on. Numbers are exact, and a side that lacks it has "none".
struct Difference {
  std::optional<EntityId> id;  // Unless the field is of the world itself.
  std::string field;
  std::string a;
  std::string b;
};

struct WorldDifferences {
  // Those of the world itself and its viewers, then those of the differing entity with the least
  // id.
  std::vector<Difference> fields;
  std::size_t entities = 0;  // How many differ.
};

// Says where two worlds' states differ, matching everything by name. It reads every entity.
WorldDifferences Compare(const World& first, const World& second);

}  // namespace tickwell
