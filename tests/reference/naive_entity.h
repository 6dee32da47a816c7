// The rules for one entity, as plainly as possible. Flips are found by trial updates, which know
// nothing of the formula.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/commands.h"
#include "engine/world_config.h"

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
  bool rests = false;
};

struct NaiveEffect {
  double strength = 0;
  std::optional<Micros> time_left;
};

// The value of a column that has one for all rows, or one for each.
inline double At(const std::vector<double>& column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

// In the order of their slots.
std::vector<AttributeConfig> AllAttributes(const WorldConfig& world);
const std::vector<RuleConfig>& RulesOf(const WorldConfig& world, const EntityConfig& config);

class NaiveEntity {
 public:
  NaiveEntity(const WorldConfig& world, const SpawnCommand& command, std::size_t row,
              EntityId new_id, Micros now);

  void Update(Micros time, std::vector<NaiveEvent>& events);
  void Write(const ModifyCommand& command, std::size_t row, Micros now,
             std::vector<NaiveEvent>& events);

  // What becomes of it under another config. It must be up to date.
  NaiveEntity MigratedTo(const WorldConfig& world, std::vector<NaiveEvent>& events) const;

  // The one in force.
  double Rate(std::size_t rule) const;
  bool IsChained(std::size_t rule) const;
  bool IsSuspended(std::size_t rule) const;

  EntityId id;
  const EntityConfig* config;
  const std::vector<RuleConfig>* rules;
  std::optional<std::string> key;
  Position position{};
  Tier tier;
  std::optional<Tier> pin;
  Micros updated_at;
  std::map<std::string, double> values;
  std::vector<NaiveRun> runs;
  std::vector<bool> truths;
  std::map<std::size_t, NaiveEffect> effects;  // By their place in the config.
  bool is_despawned = false;

 private:
  const AttributeConfig& AttributeNamed(const std::string& name) const;
  double Clamp(const std::string& attribute, double value) const;
  void ClampWritten(std::set<std::string>& written);
  bool Holds(const ThresholdConfig& threshold) const;
  std::optional<std::size_t> UnchainedRuleFor(const std::string& attribute) const;
  std::vector<std::pair<ModifierConfig, double>> ModifiersOf(std::size_t rule) const;
  double ModifiedRate(std::size_t rule) const;

  void BeginRun(std::size_t rule);
  void BeginRuns(const std::vector<ModifierConfig>& modifiers);
  void ApplyRules(Micros time);
  std::optional<Micros> FirstFlip(std::size_t threshold, Micros until) const;
  void UpdateInOnePart(Micros time, std::vector<NaiveEvent>& events);
  // Returns those that flipped.
  std::vector<std::size_t> CheckThresholds();
  void ChangeEffects(const ModifyCommand& command);

  // These are in naive_migration.cpp.
  void TakeEffectsOf(const NaiveEntity& old);
  void TakeRunOf(const NaiveEntity& old, std::size_t rule);
  bool GoesOnAs(std::size_t rule, const NaiveEntity& old, std::size_t old_rule) const;

  const WorldConfig* world_;
};

}  // namespace tickwell::reference
