#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/refusals.h"
#include "engine/queries.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"

namespace tickwell {

// A world's config with every name resolved. Its archetypes point into it, so it may be moved but
// not copied.
struct CompiledConfig {
  std::uint32_t tick_rate = 0;
  AttributeCatalog attributes;
  std::vector<Effect> effects;
  std::vector<Archetype> archetypes;
  std::uint64_t seed = 0;
  std::optional<Micros> aura_interval;  // Only if some effect has an aura.
  SlotSet sides;                        // The attributes that auras compare.
  std::uint64_t hash = 0;               // Of all the above.
  std::uint32_t rewind_ticks = 0;
  Semantics semantics;
  std::unordered_map<std::string_view, const Effect*> effects_by_name;

  void SetSemantics(const Semantics& chosen) {
    semantics = chosen;
    for (Archetype& archetype : archetypes) archetype.SetSemantics(chosen);
  }

  // Each is null if there is none.
  const Archetype* ArchetypeNamed(std::string_view name) const;
  const Effect* EffectNamed(std::string_view name) const;
  // Each reports a name that it does not know as an error at `path`.
  const Archetype* FindArchetype(std::string_view name, const FieldPath& path,
                                 Problems& problems) const;
  const Effect* FindEffect(std::string_view name, const FieldPath& path, Problems& problems) const;
};

// Of what a config means, and not of how it was written. A feature that is added to configs must
// leave the hash of one that does not use it as it is.
std::uint64_t HashOfConfig(const CompiledConfig& config);

// Tuning is the rates of rules and modifiers, the amounts of pulses and actions, the distances,
// limits and intervals of tiers, and the tick rate. It has no bearing on how rows are laid out, and
// changing it can lose nothing.
bool DifferOnlyInTuning(const CompiledConfig& a, const CompiledConfig& b);

}  // namespace tickwell
