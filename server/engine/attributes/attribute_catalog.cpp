#include "engine/attributes/attribute_catalog.h"

#include "engine/names.h"

namespace tickwell {

void AttributeCatalog::Add(const std::string& name, const Attribute& attribute) {
  slots_by_folded_name_.emplace(FoldCase(name), attributes_.size());
  attributes_.push_back(attribute);
  names_.push_back(name);
}

std::optional<Slot> AttributeCatalog::Find(std::string_view name) const {
  const auto found = slots_by_folded_name_.find(FoldCase(name));
  if (found == slots_by_folded_name_.end()) return std::nullopt;
  return found->second;
}

}  // namespace tickwell
