#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/refusals.h"
#include "engine/base/row.h"
#include "engine/rules/rule.h"
#include "engine/types.h"

namespace tickwell {

using SlotSet = std::bitset<kMaxAttributes>;

struct Attribute {
  double initial = 0;
  AttributeBounds bounds;
  bool is_rule_target = false;        // In any profile.
  std::optional<Column> base_column;  // Only of a stat.
};

// What it takes to clamp one attribute.
struct SlotBounds {
  Slot slot = 0;
  AttributeBounds bounds;

  void Clamp(Row row) const { row.attribute(slot) = bounds.For(row).Clamp(row.attribute(slot)); }
};

// An attribute whose value some effect modifies. Its cell holds that value, and writes go to its
// base, in a column after the attributes.
struct Stat {
  Slot slot = 0;
  Column base_column = 0;
  Bounds bounds;
  std::vector<SlotBounds> bounded;  // The attributes that it is the maximum of.
};

// The attributes that count as written: those that a write names, and those that they bound.
struct WrittenSlots {
  SlotSet slots;
  std::vector<SlotBounds> to_clamp;  // With each maximum before what it bounds.
};

// The attributes of all three schemas, by slot. Names match in any letter case.
class AttributeCatalog {
 public:
  // Gives the attribute the next slot. Its name must be new.
  void Add(const std::string& name, const Attribute& attribute);

  // Makes `maximum`, which must have no maximum itself, a further upper bound of `slot`.
  void BoundBy(Slot slot, Slot maximum, bool keeps_ratio);

  void MarkRuleTarget(Slot slot) { attributes_[slot].is_rule_target = true; }
  // Comes last.
  void MakeStats(const SlotSet& slots);

  std::optional<Slot> Find(std::string_view name) const;
  // Reports a name that it does not know as an error at `path`.
  std::optional<Slot> Find(std::string_view name, const FieldPath& path, Problems& problems) const;

  // Every slot, with each maximum before the attributes that it bounds.
  const std::vector<Slot>& clamp_order() const { return clamp_order_; }

  WrittenSlots Written(SlotSet named) const;
  Column ColumnToWrite(Slot slot) const {
    return attributes_[slot].base_column.value_or(AttributeColumnOf(slot));
  }
  // In the order of their slots.
  const std::vector<Stat>& stats() const { return stats_; }
  // Likewise those that keep their share of their maximum.
  const std::vector<SlotBounds>& ratios() const { return ratios_; }

  // Each cell must hold its attribute's value, and not the start of an older run.
  void ClampAll(Row rows, std::size_t count = 1) const {
    for (const Slot slot : clamp_order_) {
      const AttributeBounds bounds = attributes_[slot].bounds;
      for (std::size_t i = 0; i < count; ++i) {
        const Row row = rows + i;
        row.attribute(slot) = bounds.For(row).Clamp(row.attribute(slot));
      }
    }
  }

  std::size_t size() const { return attributes_.size(); }
  const Attribute& operator[](Slot slot) const { return attributes_[slot]; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<Attribute> attributes_;
  std::vector<std::string> names_;
  std::vector<Slot> clamp_order_;
  std::vector<Stat> stats_;
  std::vector<SlotBounds> ratios_;
  std::unordered_map<std::string, Slot> slots_by_lower_name_;
};

}  // namespace tickwell
