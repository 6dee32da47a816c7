#pragma once

#include "engine/attributes/attribute_catalog.h"
#include "engine/config/world_config.h"
#include "engine/entity_template.h"
#include "engine/problems.h"

namespace tickwell {

// Gives a template the rules of `profile`, which is one of the config's. What can't run is left out
// with a warning. `path` is that of the entity config.
void CompileRules(const RegenerationProfile& profile, const WorldConfig& config,
                  const AttributeCatalog& attributes, const FieldPath& path, EntityTemplate& kind,
                  Problems& problems);

}  // namespace tickwell
