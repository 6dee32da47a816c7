#include "engine/config/compiled_config.h"

#include <algorithm>
#include <string>

#include "engine/names.h"

namespace tickwell {

const EntityTemplate* CompiledConfig::FindTemplate(std::string_view name, const FieldPath& path,
                                                   Problems& problems) const {
  const auto found = std::ranges::find(templates, name, &EntityTemplate::name);
  if (found != templates.end()) return &*found;
  if (!problems.IsFull()) {
    problems.Error(path, "there is no entity config {}; {}", Quoted(name),
                   SuggestName(name, NamesOf(templates, &EntityTemplate::name)));
  }
  return nullptr;
}

std::optional<Slot> CompiledConfig::FindAttribute(std::string_view name, const FieldPath& path,
                                                  Problems& problems) const {
  const std::optional<Slot> slot = attributes.Find(name);
  if (!slot && !problems.IsFull()) {
    problems.Error(path, "attribute {} is in no schema; {}", Quoted(name),
                   SuggestName(name, attributes.names()));
  }
  return slot;
}

}  // namespace tickwell
