// Carries entities over to another config, for a reload or an import.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/entity/mutable_entity.h"
#include "engine/entity/stacking.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/rules/compiled_config.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

enum class Loss : std::uint8_t {
  // These can be accepted.
  kAttribute,
  kClampedValue,
  kEffect,
  kStrength,
  kInstance,
  kPin,
  kRoute,
  // These would cost whole entities.
  kEntityConfig,
  kDespawn,
};

// What a new config would take from a world's entities.
class Losses {
 public:
  // `name` is that of the attribute, effect, entity config or threshold, and must outlive this.
  void Add(Loss loss, std::string_view name, EntityId id) {
    Tally& tally = tallies_.try_emplace({loss, name}, Tally{.example = id}).first->second;
    if (std::exchange(tally.last, id) != id) ++tally.entities;
  }

  // Refuses the loss of entities, and any other unless it is accepted. Each line of the refusal
  // begins with `field`, and `flag` names the option that would accept it.
  Status Check(std::string_view field, bool is_accepted,
               std::string_view flag = "accept_loss") const;
  bool AreOnlyClampedValues() const;
  // A line for each loss.
  std::vector<std::string> Describe() const;

 private:
  struct Tally {
    std::size_t entities = 0;
    EntityId example{};
    EntityId last{};  // An entity can lose several instances, and counts once.
  };

  std::map<std::pair<Loss, std::string_view>, Tally> tallies_;
};

// Carries entities from an archetype of one config over to the archetype of that name in another.
class EntityMigrator {
 public:
  EntityMigrator(const CompiledConfig& old_config, const Archetype& old_archetype,
                 const CompiledConfig& new_config, const Archetype& new_archetype);

  // Fills in the record's kind, cells, instances and place from an entity that is up to date. It
  // raises an event, and runs the actions, of each threshold of both configs that the switch flips.
  void Migrate(const MutableEntity& old, EntityRecord& record, Losses& losses,
               std::vector<Event>& events) const;

 private:
  void CarryValues(const MutableEntity& old, const MutableEntity& migrated, Losses& losses) const;
  double BaseValueOf(const MutableEntity& old, Slot slot) const;
  void CarryInstances(const MutableEntity& old, InstanceList& instances, Losses& losses) const;
  void CarryInstance(const MutableEntity& old, std::size_t index, InstanceList& instances,
                     Losses& losses) const;
  void CarryRoute(const MutableEntity& old, MutableEntity& migrated, Losses& losses) const;
  void CarryRuns(const MutableEntity& old, MutableEntity& migrated) const;
  void CheckThresholds(const MutableEntity& old, MutableEntity& migrated, Losses& losses,
                       std::vector<Event>& events) const;
  const Rule* OldRuleFor(const MutableEntity& old, const Rule& rule) const;

  const CompiledConfig& old_config_;
  const CompiledConfig& new_config_;
  const Archetype& new_archetype_;
  std::vector<std::optional<Slot>> old_slots_;              // By new slot.
  std::vector<Slot> dropped_slots_;                         // Old ones.
  std::vector<std::optional<std::size_t>> old_thresholds_;  // By new threshold.
  std::vector<EffectToApply> added_effects_;
};

// Carries the entities of a world over to a config, matching everything by name. Where the two
// configs agree, no bit changes. The world stays as it is.
class WorldMigrator {
 public:
  WorldMigrator(const WorldImpl& old, const CompiledConfig& config);

  // `present` is a copy of one of the world's entities that has caught up, unless it is frozen.
  // This fills in all of `record`, or returns false if the config lacks the entity's entity config.
  bool Migrate(MutableEntity& present, EntityRecord& record, Losses& losses,
               std::vector<Event>& events) const;

 private:
  void CarryTier(MutableEntity& present, EntityRecord& record, Losses& losses,
                 std::vector<Event>& events) const;

  const WorldImpl& old_;
  std::vector<std::optional<EntityMigrator>> migrators_;  // By old archetype.
};

}  // namespace tickwell
