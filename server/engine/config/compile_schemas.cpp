#include "engine/config/compile_schemas.h"

#include <array>
#include <cstddef>
#include <optional>

#include "engine/limits.h"
#include "engine/names.h"

namespace tickwell {
namespace {

struct SchemaField {
  const char* key;
  std::optional<Schema> Schemas::* member;
};

constexpr std::array<SchemaField, 3> kSchemaFields = {
    {{"vital", &Schemas::vital}, {"combat", &Schemas::combat}, {"support", &Schemas::support}}};

Bounds CompileBounds(const AttributeConfig& attribute, const FieldPath& path, Problems& problems) {
  Bounds bounds;
  if (attribute.min && problems.CheckNumber(path / "min", *attribute.min)) {
    bounds.min = WithoutNegativeZero(*attribute.min);
  }
  if (attribute.max && problems.CheckNumber(path / "max", *attribute.max)) {
    bounds.max = WithoutNegativeZero(*attribute.max);
  }
  if (bounds.min > bounds.max) {
    problems.Error(path / "min", "{} is above the max of {}; swap them or lower it", bounds.min,
                   bounds.max);
    return {};
  }
  return attribute.clamp ? bounds : Bounds();
}

void AddAttribute(const AttributeConfig& attribute, const FieldPath& path,
                  AttributeCatalog& catalog, Problems& problems) {
  const bool is_named = problems.CheckName(path / "name", attribute.name);
  const Bounds bounds = CompileBounds(attribute, path, problems);
  if (attribute.initial) CheckInitial(*attribute.initial, bounds, path / "initial", problems);
  if (!is_named) return;
  if (const auto earlier = catalog.Find(attribute.name)) {
    problems.Error(path / "name",
                   "{} repeats {}; names are unique across the schemas in any letter case, so "
                   "rename one",
                   Quoted(attribute.name), Quoted(catalog.names()[*earlier]));
    return;
  }
  catalog.Add(attribute.name, {bounds.Clamp(attribute.initial.value_or(0)), bounds});
}

}  // namespace

AttributeCatalog CompileSchemas(const Schemas& schemas, Problems& problems) {
  AttributeCatalog catalog;
  for (const auto& [key, member] : kSchemaFields) {
    const std::optional<Schema>& schema = schemas.*member;
    if (!schema) continue;
    const FieldPath path = FieldPath("schemas") / key / "attributes";
    for (std::size_t i = 0; i < schema->size(); ++i) {
      AddAttribute((*schema)[i], path[i], catalog, problems);
    }
  }
  return catalog;
}

std::vector<std::string> MissingSchemas(const Schemas& schemas) {
  std::vector<std::string> missing;
  for (const auto& [key, member] : kSchemaFields) {
    if (!(schemas.*member)) missing.emplace_back(key);
  }
  return missing;
}

void CheckInitial(double initial, const Bounds& bounds, const FieldPath& path, Problems& problems) {
  if (!problems.CheckNumber(path, initial) || bounds.Contain(initial)) return;
  const bool is_low = initial < bounds.min;
  problems.Error(path, "{} is {} of {}; change one of them, or give the attribute `clamp: false`",
                 initial, is_low ? "below the min" : "above the max",
                 is_low ? bounds.min : bounds.max);
}

}  // namespace tickwell
