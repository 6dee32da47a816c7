#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/attributes/threshold.h"
#include "engine/effects/effect.h"
#include "engine/lod/lod_settings.h"
#include "engine/regeneration/rule.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

enum class Regeneration : std::uint8_t { kAbsent, kInactive, kActive };

// An entity config, compiled: all that its entities share.
struct EntityTemplate {
  std::size_t index = 0;  // Among the world's templates.
  std::string name;

  bool has_attributes = false;
  std::vector<double> initial;  // By slot. Empty without the attributes trait.
  Regeneration regeneration = Regeneration::kAbsent;
  std::vector<Rule> rules;  // Those that run, in authored order.
  std::vector<Threshold> thresholds;
  std::optional<LodSettings> lod;

  // The rest is filled in by LayOut.

  std::vector<std::optional<std::uint8_t>> rule_index_by_slot;
  bool has_chained_rules = false;
  RuleSet modifiable_rules;
  // Whether more can happen at a wake than an event, so that runs must not be read past one.
  bool has_cuts = false;
  // The time of the entity's last update apart from its cohort. Only where there can be one.
  std::optional<Column> stamp_column;
  // When a threshold on one of its runs will next flip, or an effect end. Only where one can.
  std::optional<Column> wake_column;
  std::size_t column_count = 0;

  // The rule that targets the attribute, or null.
  const Rule* RuleFor(Slot slot) const {
    const auto index_of_rule = rule_index_by_slot[slot];
    return index_of_rule ? &rules[*index_of_rule] : nullptr;
  }

  // For prefetching: all of them, and those that hold some attributes' values.
  std::vector<Column> AllColumns() const;
  std::vector<Column> ColumnsToRead(std::span<const Slot> slots) const;

  // That rule, if the attribute's cell holds the start of a run and not the value itself.
  const Rule* RunFor(Slot slot) const {
    const Rule* rule = RuleFor(slot);
    return rule != nullptr && !rule->chained ? rule : nullptr;
  }
};

// Works out which rules are chained, and gives the template the columns that its traits need and
// no others. It drops any rule with an invalid slot, so that no entity loop has to look for one.
void LayOut(EntityTemplate& kind, std::span<const Effect> effects);

}  // namespace tickwell
