#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/attributes/bounds.h"
#include "engine/units.h"

namespace tickwell {

struct Attribute {
  double initial = 0;
  Bounds bounds;
};

// The attributes of all three schemas, by slot. Names match in any letter case.
class AttributeCatalog {
 public:
  // Gives the attribute the next slot. Its name must be new.
  void Add(const std::string& name, const Attribute& attribute);

  std::optional<Slot> Find(std::string_view name) const;

  std::size_t size() const { return attributes_.size(); }
  const Attribute& operator[](Slot slot) const { return attributes_[slot]; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<Attribute> attributes_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, Slot> slots_by_folded_name_;
};

}  // namespace tickwell
