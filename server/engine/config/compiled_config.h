#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/attributes/attribute_catalog.h"
#include "engine/effects/effect.h"
#include "engine/entity_template.h"
#include "engine/problems.h"

namespace tickwell {

// A world's config with every name resolved.
struct CompiledConfig {
  std::uint32_t tick_rate = 0;
  AttributeCatalog attributes;
  std::vector<Effect> effects;
  std::vector<EntityTemplate> templates;
  std::uint64_t hash = 0;  // Of all the above.

  // Each reports a name that it does not know as an error at `path`.
  const EntityTemplate* FindTemplate(std::string_view name, const FieldPath& path,
                                     Problems& problems) const;
  const Effect* FindEffect(std::string_view name, const FieldPath& path, Problems& problems) const;
};

}  // namespace tickwell
