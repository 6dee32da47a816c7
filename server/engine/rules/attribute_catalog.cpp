#include "engine/rules/attribute_catalog.h"

#include "engine/base/names.h"

namespace tickwell {

void AttributeCatalog::Add(const std::string& name, const Attribute& attribute) {
  slots_by_folded_name_.emplace(FoldCase(name), attributes_.size());
  clamp_order_.push_back(attributes_.size());
  attributes_.push_back(attribute);
  names_.push_back(name);
}

std::optional<Slot> AttributeCatalog::Find(std::string_view name) const {
  const auto found = slots_by_folded_name_.find(FoldCase(name));
  if (found == slots_by_folded_name_.end()) return std::nullopt;
  return found->second;
}

std::optional<Slot> AttributeCatalog::Find(std::string_view name, const FieldPath& path,
                                           Problems& problems) const {
  const std::optional<Slot> slot = Find(name);
  if (!slot && !problems.IsHopeless()) {
    problems.Error(path, "attribute {} is in no schema; {}", Quoted(name),
                   SuggestName(name, names_));
  }
  return slot;
}

void AttributeCatalog::BoundBy(Slot slot, Slot maximum) {
  attributes_[slot].bounds.max_attribute = maximum;
  std::erase(clamp_order_, slot);
  clamp_order_.push_back(slot);
}

}  // namespace tickwell
