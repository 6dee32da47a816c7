#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/config/compiled_config.h"
#include "engine/entity_record.h"
#include "engine/entity_template.h"
#include "engine/event.h"
#include "engine/migration/losses.h"
#include "engine/regeneration/subject.h"
#include "engine/units.h"

namespace tickwell {

// Carries entities from a template of one config over to the template of that name in another.
class EntityMigrator {
 public:
  EntityMigrator(const CompiledConfig& old_config, const EntityTemplate& old_kind,
                 const CompiledConfig& new_config, const EntityTemplate& new_kind);

  // Fills in the record's kind, cells and effects from an entity that is up to date. It raises an
  // event for each threshold of both configs whose truth the switch changes.
  void Migrate(const Subject& old, EntityRecord& record, Losses& losses,
               std::vector<Event>& events) const;

 private:
  void CarryValues(const Subject& old, Row row, Losses& losses) const;
  void CarryEffects(const Subject& old, ActiveEffects& effects, Losses& losses) const;
  void CarryRuns(const Subject& old, const Subject& subject) const;
  void CheckThresholds(const Subject& old, Subject& subject, Losses& losses,
                       std::vector<Event>& events) const;
  const Rule* OldRuleFor(const Subject& old, const Rule& rule) const;

  const CompiledConfig& old_config_;
  const CompiledConfig& new_config_;
  const EntityTemplate& new_kind_;
  std::vector<std::optional<Slot>> old_slots_;              // By new slot.
  std::vector<Slot> dropped_slots_;                         // Old ones.
  std::vector<std::optional<std::size_t>> old_thresholds_;  // By new threshold.
};

}  // namespace tickwell
