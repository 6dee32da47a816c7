#pragma once

#include <string>
#include <vector>

#include "engine/attributes/attribute_catalog.h"
#include "engine/attributes/bounds.h"
#include "engine/config/world_config.h"
#include "engine/problems.h"

namespace tickwell {

AttributeCatalog CompileSchemas(const Schemas& schemas, Problems& problems);

// The config keys of the schemas that are not there.
std::vector<std::string> MissingSchemas(const Schemas& schemas);

// Checks an `initial` of a schema or an entity config.
void CheckInitial(double initial, const Bounds& bounds, const FieldPath& path, Problems& problems);

}  // namespace tickwell
