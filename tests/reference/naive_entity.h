// The rules for one entity, as plainly as possible. Flips are found by trial updates, which know
// nothing of the formula.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.h"

namespace tickwell::reference {

// An arrival has no threshold, and the x of its position as its value.
struct NaiveEvent {
  EntityId id{};
  std::string threshold;
  bool entered = false;
  double value = 0;
  Micros time = 0;
  std::uint64_t tick = 0;
  std::string cause_effect;
  std::string cause_source;
};

struct NaiveRun {
  double start = 0;
  Micros applied = 0;
  Micros remainder = 0;
  bool rests = false;
};

struct NaiveInstance {
  std::size_t effect = 0;  // Its place in the config.
  std::string source;
  double strength = 0;
  std::optional<Micros> time_left;
  Micros progress = 0;
  bool is_awake = false;
  std::vector<bool> truths;  // Of its effect's `while`, at the last check.
};

struct NaiveRoute {
  std::vector<Position> points;  // From point 0 on.
  std::vector<double> lengths;   // Up to each point.
  bool loops = false;
  std::optional<double> speed;
  double pace = 0;
  double start = 0;
  Micros walked = 0;

  double DistanceAfter(Micros more) const;
  Position PositionAfter(Micros more) const;
};

// What a write or an update has changed so far.
struct NaiveChanges {
  std::set<std::string> written;
  std::set<std::string> modified;  // The targets of rules that begin a new run.
  // These wait for the end of the write.
  std::vector<std::pair<std::string, double>> sets;
  std::vector<std::pair<std::string, double>> adds;
  bool keeps_ratios = true;
};

struct NaiveAction {
  const ActionConfig* action = nullptr;
  double strength = 1;
  std::string cause_effect;
  std::string cause_source;
};

// What auras give an entity: the strength and the source, by the effect's place in the config.
using NaiveGrants = std::map<std::size_t, std::pair<double, std::string>>;

// The value of a column that has one for all rows, or one for each.
inline double At(const std::vector<double>& column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

inline AttributeTest TestOf(const ThresholdConfig& threshold) {
  return {threshold.attribute, threshold.test, threshold.of};
}

inline double NaiveTidy(double a, double r) {
  const double near = std::rint(r * 1e6) / 1e6;
  const bool is_tidied =
      std::abs(r) < 1e9 &&
      std::abs(near - r) <= std::ldexp(std::max(std::abs(a), std::abs(near)), -49) &&
      (near - a) * (r - a) > 0;
  return is_tidied ? near : r;
}

inline double NaiveSum(double a, double b) { return NaiveTidy(a, a + b); }

// In the order of their slots.
std::vector<AttributeConfig> AllAttributes(const WorldConfig& world);
const std::vector<RuleConfig>& RulesOf(const WorldConfig& world, const EntityConfig& config);
bool IsStat(const WorldConfig& world, const std::string& attribute);
bool IsGranted(const WorldConfig& world, const std::string& effect);
bool HasAuras(const WorldConfig& world);
bool CanRoll(const WorldConfig& world, const EntityConfig& config);
bool HasActions(const ThresholdConfig& threshold);

class NaiveEntity {
 public:
  NaiveEntity(const WorldConfig& world, const SpawnCommand& command, std::size_t row,
              EntityId new_id, Micros now);

  // With `only_cuts`, it stops at its last cut, or once it is not prompt.
  // Returns into how many parts that was cut.
  std::size_t Update(Micros time, std::vector<NaiveEvent>& events, bool only_cuts = false);
  // These are in naive_route.cpp. Walk takes an entity that is up to date.
  void Walk(const RouteSpec& spec, std::size_t row, std::vector<NaiveEvent>& events);
  void Stop(Micros now);
  Position PositionAt(Micros now) const;
  void Write(const ModifyCommand& command, std::size_t row, Micros now,
             std::vector<NaiveEvent>& events);

  // These are in naive_actions.cpp.
  bool IsPrompt() const;
  NaiveGrants Grants() const;
  void WriteGrants(const NaiveGrants& grants, Micros now, std::vector<NaiveEvent>& events);
  // Orders its events from `first` on.
  void SortEvents(std::vector<NaiveEvent>& events, std::size_t first) const;
  std::size_t IndexOfEffect(const std::string& name) const;

  // What becomes of it under another config. It must be up to date.
  NaiveEntity MigratedTo(const WorldConfig& world, std::vector<NaiveEvent>& events) const;

  bool Holds(const AttributeTest& test) const;
  const EffectConfig& EffectOf(const NaiveInstance& instance) const {
    return world_->effects[instance.effect];
  }

  // The one in force, per the rule's unit.
  double Rate(std::size_t rule) const;
  bool IsChained(std::size_t rule) const;
  bool IsSuspended(std::size_t rule) const;

  EntityId id;
  const EntityConfig* config;
  const std::vector<RuleConfig>* rules;
  std::optional<std::string> key;
  Position position{};  // Or point 0 of its route.
  std::optional<NaiveRoute> route;
  Tier tier;
  std::optional<Tier> pin;
  Micros updated_at;
  std::map<std::string, double> values;
  std::map<std::string, double> bases;
  std::vector<NaiveRun> runs;
  std::vector<bool> truths;
  std::vector<NaiveInstance> instances;
  std::uint64_t rolls = 0;
  bool is_despawned = false;

 private:
  const AttributeConfig& AttributeNamed(const std::string& name) const;
  double Clamp(const std::string& attribute, double value) const;
  void ClampWritten(std::set<std::string>& written);
  double& CellToWrite(const std::string& attribute);
  void Edit(const NaiveChanges& changes, bool of_ratios);
  void KeepRatios(const std::map<std::string, double>& before);
  void EndRestsAtMovedLimits(NaiveChanges& changes) const;
  double LimitOf(const AttributeTest& test) const;
  std::optional<std::size_t> UnchainedRuleFor(const std::string& attribute) const;
  std::vector<std::pair<ModifierConfig, double>> ModifiersOf(std::size_t rule) const;
  double ModifiedRate(std::size_t rule) const;

  void BeginRun(std::size_t rule);
  void BeginRuns(const std::set<std::string>& targets);
  void FinishWrite(NaiveChanges changes, const NaiveEvent& pattern,
                   std::vector<NaiveEvent>& events);
  // Returns the thresholds that flipped, and adds to `tested` the attributes of the flipped tests
  // that can bring on a rest.
  std::vector<std::size_t> Check(std::set<std::string>& tested);

  // These are in naive_update.cpp.
  double ApplyRule(std::size_t rule, double rate, Micros delta, NaiveRun& run) const;
  void ApplyRules(Micros time);
  std::optional<Micros> FirstFlip(const AttributeTest& test, Micros until) const;
  std::vector<AttributeTest> TestsThatCut() const;
  Micros NextPulseOrEnd() const;
  // Returns whether it made a pulse.
  bool UpdateInOnePart(Micros time, std::vector<NaiveEvent>& events);
  void CheckAfterRules(const NaiveEntity& before, std::vector<NaiveEvent>& events);
  const NaiveInstance* HardestPush(const std::string& attribute, double movement) const;
  void MakePulses(const std::vector<std::size_t>& due, std::vector<NaiveEvent>& events);
  void Pulse(const NaiveInstance& instance, std::vector<NaiveEvent>& events);

  // These are in naive_route.cpp.
  void FollowSpeed();
  Micros Arrival(Micros until) const;
  void ArriveIfThere(std::vector<NaiveEvent>& events);

  // These are in naive_instances.cpp.
  std::vector<std::size_t> PlacesOf(std::size_t effect) const;
  std::optional<std::size_t> FrontOf(std::size_t effect) const;
  bool IsInFront(std::size_t place) const;
  void NoteChange(std::size_t effect, NaiveChanges& changes) const;
  void Apply(NaiveInstance instance, NaiveChanges& changes);
  bool ApplyAgain(const NaiveInstance& instance);
  void RemoveIf(const std::function<bool(const NaiveInstance&)>& goes, NaiveChanges& changes);
  void Reduce(const EffectReduction& reduction, NaiveChanges& changes);
  void WorkOutStat(const std::string& stat);
  void DecideWhoIsAwake();

  // These are in naive_actions.cpp.
  bool LeadsToAura(const std::vector<ActionConfig>& actions, std::set<std::string>& seen) const;
  bool LeadsToAura(const EffectConfig& effect, std::set<std::string>& seen) const;
  void Queue(const std::vector<ActionConfig>& actions, NaiveAction pattern);
  void QueueFor(const NaiveEvent& flip);
  void QueueEnds();
  void RunActions(Micros now, std::vector<NaiveEvent>& events);
  void RunAction(const NaiveAction& queued, Micros now, std::vector<NaiveEvent>& events);
  double Roll();

  // These are in naive_migration.cpp.
  void TakeInstancesOf(const NaiveEntity& old);
  void TakeRunOf(const NaiveEntity& old, std::size_t rule);
  bool GoesOnAs(std::size_t rule, const NaiveEntity& old, std::size_t old_rule) const;
  std::vector<std::pair<Relation, double>> LimitsOn(const std::string& attribute) const;

  const WorldConfig* world_;
  std::vector<NaiveAction> queue_;
};

}  // namespace tickwell::reference
