#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/row.h"
#include "engine/problems.h"
#include "engine/rules/bounds.h"
#include "engine/units.h"

namespace tickwell {

struct Attribute {
  double initial = 0;
  AttributeBounds bounds;
};

// The attributes of all three schemas, by slot. Names match in any letter case.
class AttributeCatalog {
 public:
  // Gives the attribute the next slot. Its name must be new.
  void Add(const std::string& name, const Attribute& attribute);

  // Makes `maximum`, which must have no maximum itself, a further upper bound of `slot`.
  void BoundBy(Slot slot, Slot maximum);

  std::optional<Slot> Find(std::string_view name) const;
  // Reports a name that it does not know as an error at `path`.
  std::optional<Slot> Find(std::string_view name, const FieldPath& path, Problems& problems) const;

  // Every slot, with each maximum before the attributes that it bounds.
  const std::vector<Slot>& clamp_order() const { return clamp_order_; }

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
  std::unordered_map<std::string, Slot> slots_by_folded_name_;
};

}  // namespace tickwell
