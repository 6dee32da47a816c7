#include "engine/config/compile.h"

#include <array>
#include <cstddef>
#include <optional>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/types.h"

namespace tickwell {
namespace {

struct SchemaField {
  const char* key;
  std::optional<Schema> Schemas::* member;
};

constexpr std::array<SchemaField, 3> kSchemaFields = {
    {{"vital", &Schemas::vital}, {"combat", &Schemas::combat}, {"support", &Schemas::support}}};

// An attribute that has a slot.
struct Declaration {
  const AttributeConfig& config;
  FieldPath path;
};

Bounds CompileBounds(const AttributeConfig& attribute, const FieldPath& path, Problems& problems) {
  Bounds bounds;
  if (attribute.min && CheckNumber(problems, path / "min", *attribute.min)) {
    bounds.min = WithoutNegativeZero(*attribute.min);
  }
  if (attribute.max && CheckNumber(problems, path / "max", *attribute.max)) {
    bounds.max = WithoutNegativeZero(*attribute.max);
  }
  if (bounds.min > bounds.max) {
    AddError(problems, path / "min", "{} is above the max of {}; swap them or lower it", bounds.min,
             bounds.max);
    return {};
  }
  return attribute.clamp ? bounds : Bounds();
}

// Returns whether the attribute got a slot.
bool AddAttribute(const AttributeConfig& attribute, const FieldPath& path,
                  AttributeCatalog& catalog, Problems& problems) {
  const bool is_named = CheckName(problems, path / "name", attribute.name);
  const Bounds bounds = CompileBounds(attribute, path, problems);
  if (attribute.initial) CheckInitial(*attribute.initial, bounds, path / "initial", problems);
  if (!is_named) return false;
  if (const auto earlier = catalog.Find(attribute.name)) {
    AddError(problems, path / "name",
             "{} repeats {}; names are unique across the schemas in any letter case, so "
             "rename one",
             Quoted(attribute.name), Quoted(catalog.names()[*earlier]));
    return false;
  }
  catalog.Add(attribute.name, {bounds.Clamp(attribute.initial.value_or(0)), {bounds}});
  return true;
}

void LinkMaxAttribute(Slot slot, const std::vector<Declaration>& declarations,
                      AttributeCatalog& catalog, Problems& problems) {
  const std::string& name = declarations[slot].config.max_attribute;
  const FieldPath path = declarations[slot].path / "max_attribute";
  const std::optional<Slot> maximum = catalog.Find(name, path, problems);
  if (!maximum) return;
  if (!declarations[*maximum].config.max_attribute.empty()) {
    AddError(problems, path, "{} has a `max_attribute` of its own; name an attribute that has none",
             Quoted(name));
  } else if (!declarations[slot].config.clamp) {
    AddWarning(problems, path,
               "has no effect, as the attribute is not clamped; remove `clamp: false`");
  } else {
    catalog.BoundBy(slot, *maximum, declarations[slot].config.keep_ratio);
  }
}

}  // namespace

AttributeCatalog CompileSchemas(const Schemas& schemas, Problems& problems) {
  AttributeCatalog catalog;
  std::vector<Declaration> declarations;
  for (const auto& [key, member] : kSchemaFields) {
    const std::optional<Schema>& schema = schemas.*member;
    if (!schema) continue;
    const FieldPath path = FieldPath("schemas") / key / "attributes";
    for (std::size_t i = 0; i < schema->size(); ++i) {
      if (AddAttribute((*schema)[i], path[i], catalog, problems))
        declarations.push_back({(*schema)[i], path[i]});
    }
  }
  for (Slot slot = 0; slot < declarations.size(); ++slot) {
    const auto& [config, path] = declarations[slot];
    if (!config.max_attribute.empty()) {
      LinkMaxAttribute(slot, declarations, catalog, problems);
    } else if (config.keep_ratio) {
      AddWarning(problems, path / "keep_ratio", "has nothing to follow; add a `max_attribute`");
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
  if (!CheckNumber(problems, path, initial) || bounds.Contain(initial)) return;
  const bool is_low = initial < bounds.min;
  AddError(problems, path,
           "{} is {} of {}; change one of them, or give the attribute `clamp: false`", initial,
           is_low ? "below the min" : "above the max", is_low ? bounds.min : bounds.max);
}

}  // namespace tickwell
