// The simulation rules, written down as plainly as possible: every frame classifies and visits
// every entity, and names are looked up each time. It shares no logic with the engine. It takes
// only valid configs without parents, and valid commands.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/config/world_config.h"

namespace tickwell::reference {

struct NaiveEvent {
  EntityId id{};
  std::string threshold;
  bool entered = false;
  double value = 0;
  Micros time = 0;
  std::uint64_t tick = 0;
};

struct NaiveRun {
  double start = 0;
  Micros applied = 0;
  Micros remainder = 0;
};

struct NaiveEntity {
  EntityId id{};
  const EntityConfig* config = nullptr;
  const std::vector<RuleConfig>* rules = nullptr;
  Position position{};
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Micros updated_at = 0;
  std::map<std::string, double> values;
  std::vector<NaiveRun> runs;
  std::vector<bool> truths;
};

class NaiveWorld {
 public:
  // The config must outlive the world.
  explicit NaiveWorld(const WorldConfig& config);

  void Spawn(const SpawnCommand& command);
  void Despawn(const DespawnCommand& command);
  std::vector<NaiveEvent> Modify(const ModifyCommand& command);
  void Move(const MoveCommand& command);
  void UpdateViewers(const UpdateViewersCommand& command);
  void PinLod(const PinLodCommand& command);
  std::vector<NaiveEvent> Step(const StepCommand& command);

  Micros time() const { return time_; }
  const std::map<EntityId, NaiveEntity>& entities() const { return entities_; }
  NaiveEntity Projected(NaiveEntity entity) const;
  static double Rate(const NaiveEntity& entity, const RuleConfig& rule);

 private:
  double Clamp(const std::string& attribute, double value) const;
  void ApplyRules(NaiveEntity& entity, Micros time) const;
  Micros FirstMomentOfChange(const NaiveEntity& before, const ThresholdConfig& threshold,
                             Micros time) const;
  void Update(NaiveEntity& entity, Micros time, std::vector<NaiveEvent>& events) const;
  void Write(NaiveEntity& entity, const ModifyCommand& command, std::size_t row,
             std::vector<NaiveEvent>& events) const;
  void RunFrame(Micros delta, std::vector<NaiveEvent>& events);

  const WorldConfig& config_;
  std::map<std::string, AttributeConfig> attributes_;
  std::map<EntityId, NaiveEntity> entities_;
  std::map<std::string, Position> viewers_;
  std::uint64_t next_id_ = 1;
  std::uint64_t tick_ = 0;
  Micros time_ = 0;
};

}  // namespace tickwell::reference
