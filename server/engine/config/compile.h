#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "engine/config.h"
#include "engine/queries.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/compiled_config.h"
#include "engine/rules/effect.h"
#include "engine/rules/rule.h"

namespace tickwell {

// Checks the whole config, starting entities and viewers included, and reports every error and
// warning. Returns nothing if `problems` then holds an error.
std::optional<CompiledConfig> Compile(const WorldConfig& config, Problems& problems);

// The rest are the steps of Compile, in order.

AttributeCatalog CompileSchemas(const Schemas& schemas, Problems& problems);

// The config keys of the schemas that are not there.
std::vector<std::string> MissingSchemas(const Schemas& schemas);

// Checks an `initial` of a schema or an entity config.
void CheckInitial(double initial, const Bounds& bounds, const FieldPath& path, Problems& problems);

// Reports what makes a profile invalid on its own, whether or not an entity config uses it.
void CheckProfiles(const std::vector<RegenerationProfile>& profiles,
                   const AttributeCatalog& attributes, Problems& problems);

// Gives an archetype the rules of `profile`, which is one of the config's. What can't run is left
// out with a warning. `path` is that of the entity config.
void CompileRules(const RegenerationProfile& profile, const WorldConfig& config,
                  const AttributeCatalog& attributes, const FieldPath& path, Archetype& archetype,
                  Problems& problems);

// The compiled modifiers of one threshold or effect.
struct Modifiers {
  std::vector<Modifier> of_rates;
  std::vector<ValueModifier> of_values;
};

// `value_fault` says why this holder can have no value modifier, and what to do. Null if it can.
Modifiers CompileModifiers(const std::vector<ModifierConfig>& configs,
                           const AttributeCatalog& attributes, const char* value_fault,
                           const FieldPath& path, Problems& problems);

// The amounts of a pulse's or an action's list. `named` gains their attributes.
std::vector<Amount> CompileAmounts(const std::vector<PulseAmountConfig>& configs,
                                   const AttributeCatalog& attributes, const FieldPath& path,
                                   SlotSet& named, Problems& problems);

// `compiled` has its attributes and has declared its effects.
std::vector<Action> CompileActions(const std::vector<ActionConfig>& configs,
                                   const CompiledConfig& compiled, const FieldPath& path,
                                   Problems& problems);

// Auras are compiled in three steps, each when what it needs is there. The first comes once the
// effects are declared, the second once they have their actions, and the third after the
// archetypes.
void DeclareAuras(const std::vector<EffectConfig>& configs, CompiledConfig& compiled,
                  Problems& problems);
void MarkLeadsToAuras(std::vector<Effect>& effects);
void LinkAuras(const WorldConfig& config, CompiledConfig& compiled, Problems& problems);

// Adds the effects to `compiled`, which must have its attributes already, and makes stats of the
// attributes whose values the effects modify.
void CompileEffects(const std::vector<EffectConfig>& configs, CompiledConfig& compiled,
                    Problems& problems);

// One archetype for each entity config, in order. `compiled` has its attributes and effects
// already.
std::vector<Archetype> CompileArchetypes(const WorldConfig& config, const CompiledConfig& compiled,
                                         Problems& problems);

// Warns of modifiers that will not do what they seem to: those that have no rule to act on, and
// those of an effect whose duration does not fit a rule's interval.
void WarnOfIdleModifiers(const CompiledConfig& compiled, Problems& problems);

// Warns of tests whose modifiers reverse the values that are tested, where pulses would do the
// job better: loops that chatter into the limit of cuts, and conversions by a rule that rests. It
// judges by initial values, so it can miss a case that only writes bring about.
void WarnOfFeedback(const CompiledConfig& compiled, Problems& problems);

// Warns of thresholds whose actions make them flip again and again, or make all of their entities
// prompt.
void WarnOfCostlyActions(const CompiledConfig& compiled, Problems& problems);

}  // namespace tickwell
