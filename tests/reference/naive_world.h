// The simulation rules, written down as plainly as possible: every frame classifies and visits
// every entity, and names are looked up each time. It shares no logic with the engine. It takes
// only valid configs without parents, and valid commands.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/world.h"
#include "reference/naive_entity.h"

namespace tickwell::reference {

class NaiveWorld {
 public:
  // The config must outlive the world.
  explicit NaiveWorld(const WorldConfig& config) : config_(&config) {}

  // These return nothing, and change nothing, if the command is refused.
  std::optional<EntityId> Spawn(const SpawnCommand& command);
  std::optional<std::vector<NaiveEvent>> Modify(const ModifyCommand& command);
  // It accepts losses. The config must outlive the world, and keep every entity config.
  std::optional<std::vector<NaiveEvent>> UpdateConfig(const WorldConfig& config);

  void Despawn(const DespawnCommand& command);
  void Move(const MoveCommand& command);
  std::vector<NaiveEvent> Walk(const WalkCommand& command);
  void UpdateViewers(const UpdateViewersCommand& command);
  void PinLod(const PinLodCommand& command);
  std::vector<NaiveEvent> Step(const StepCommand& command);

  const WorldConfig& config() const { return *config_; }
  std::uint64_t tick() const { return tick_; }
  std::uint64_t next_id() const { return next_id_; }
  const ViewersByName& viewers() const { return viewers_; }
  Micros time() const { return time_; }
  const std::map<EntityId, NaiveEntity>& entities() const { return entities_; }
  NaiveEntity Projected(NaiveEntity entity) const;

 private:
  void RemoveDespawned();
  using EventsById = std::map<EntityId, std::vector<NaiveEvent>>;

  void RunFrame(Micros delta, std::vector<NaiveEvent>& events);
  void RunBeat(Micros beat, EventsById& events);
  std::map<EntityId, NaiveGrants> GrantsAt(Micros beat) const;
  void CountParts(std::size_t parts);

  const WorldConfig* config_;
  std::map<EntityId, NaiveEntity> entities_;
  ViewersByName viewers_;  // One that follows an entity has no position here.
  std::uint64_t next_id_ = 1;
  std::uint64_t tick_ = 0;
  Micros time_ = 0;
  std::size_t parts_of_long_updates_ = 0;
};

}  // namespace tickwell::reference
