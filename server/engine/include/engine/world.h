#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/event.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/workers.h"

namespace tickwell {

struct WorldImpl;

// How a world is stored and run. None of it ever shows in a result.
struct WorldOptions {
  Workers workers;
  std::size_t chunk_capacity = 0;  // In entities. 0 fills a huge page.
};

// One simulation, as CreateWorld makes it. The operations on it have a header each, and engine.h
// lists them. One that is refused changes nothing. One thread at a time may use a world.
class World {
 public:
  explicit World(std::unique_ptr<WorldImpl> impl);
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  std::uint32_t tick_rate() const;
  std::size_t entity_count() const;

  // By slot. UpdateConfig may change the slots.
  const std::vector<std::string>& attribute_names() const;
  // The name may be in any letter case.
  std::optional<Slot> FindAttribute(std::string_view name) const;

  // One attribute of one entity, as GetEntities would give it, at a small part of the cost.
  Result<double> ReadAttribute(EntityId id, Slot slot, bool projected = false) const;

  // Events and descriptions of entities point into the config that they were made under, so a world
  // keeps every config that UpdateConfig has replaced. This frees those, and clears `events`.
  void FreeReplacedConfigs();

  // For the server and the engine's own tests.
  WorldImpl& impl() { return *impl_; }
  const WorldImpl& impl() const { return *impl_; }

  // The number of frames so far, and their total length.
  std::uint64_t& tick;
  Micros& time;
  // Set it to pause the world, which then refuses to step. It is part of the state and its hash.
  bool& paused;
  // All that happened in the latest frame, Spawn, Despawn, Modify or UpdateConfig, in order.
  std::vector<Event>& events;

 private:
  std::unique_ptr<WorldImpl> impl_;
};

}  // namespace tickwell
