#include "engine/rules/attribute_catalog.h"

#include <utility>

#include "common/refusals.h"
#include "common/text.h"

namespace tickwell {

void AttributeCatalog::Add(const std::string& name, const Attribute& attribute) {
  slots_by_lower_name_.emplace(LowerCase(name), attributes_.size());
  clamp_order_.push_back(attributes_.size());
  attributes_.push_back(attribute);
  names_.push_back(name);
}

std::optional<Slot> AttributeCatalog::Find(std::string_view name) const {
  const auto found = slots_by_lower_name_.find(LowerCase(name));
  if (found == slots_by_lower_name_.end()) return std::nullopt;
  return found->second;
}

std::optional<Slot> AttributeCatalog::Find(std::string_view name, const FieldPath& path,
                                           Problems& problems) const {
  const std::optional<Slot> slot = Find(name);
  if (!slot && !problems.IsHopeless()) {
    AddError(problems, path, "attribute {} is in no schema; {}", Quoted(name),
             SuggestName(name, names_));
  }
  return slot;
}

void AttributeCatalog::BoundBy(Slot slot, Slot maximum, bool keeps_ratio) {
  attributes_[slot].bounds.max_attribute = maximum;
  if (keeps_ratio) ratios_.push_back({slot, attributes_[slot].bounds});
  std::erase(clamp_order_, slot);
  clamp_order_.push_back(slot);
}

void AttributeCatalog::MakeStats(const SlotSet& slots) {
  for (Slot slot = 0; slot < size(); ++slot) {
    if (!slots[slot]) continue;
    const Column base_column = AttributeColumnOf(size() + stats_.size());
    attributes_[slot].base_column = base_column;
    std::vector<SlotBounds> bounded = Written(SlotSet().set(slot)).to_clamp;
    bounded.erase(bounded.begin());
    stats_.push_back({slot, base_column, attributes_[slot].bounds.fixed, std::move(bounded)});
  }
}

WrittenSlots AttributeCatalog::Written(SlotSet named) const {
  WrittenSlots written{named};
  for (const Slot slot : clamp_order_) {
    const AttributeBounds& bounds = attributes_[slot].bounds;
    if (bounds.max_attribute && written.slots[*bounds.max_attribute]) written.slots.set(slot);
    if (written.slots[slot]) written.to_clamp.push_back({slot, bounds});
  }
  return written;
}

}  // namespace tickwell
