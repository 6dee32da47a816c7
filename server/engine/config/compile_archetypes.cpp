// Entity configs, with their traits and what they inherit.
#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/config.h"
#include "engine/config/compile.h"
#include "engine/plans/request_checks.h"
#include "engine/queries.h"
#include "engine/rules/archetype.h"
#include "engine/rules/compiled_config.h"
#include "engine/types.h"

namespace tickwell {
namespace {

constexpr std::array kTierKeys = {"high", "medium", "low", "off"};
constexpr std::array<double, kBoundedTiers> kDefaultDistances = {5'000, 10'000, 30'000};
constexpr std::array<Micros, kTiers.size()> kDefaultIntervals = {0, 500'000, 1'000'000, 1'500'000};

void CompileDistances(const SimulationLodTrait& trait, const FieldPath& path, LodSettings& settings,
                      Problems& problems) {
  CheckNotNegative(problems, path / "hysteresis", trait.hysteresis);
  const std::array tiers = {&trait.high, &trait.medium, &trait.low};
  double finer_distance = 0;
  for (std::size_t i = 0; i < kBoundedTiers; ++i) {
    const FieldPath field = path / kTierKeys[i] / "distance";
    const double distance = tiers[i]->distance.value_or(kDefaultDistances[i]);
    if (!CheckNotNegative(problems, field, distance)) continue;
    if (distance < finer_distance) {
      AddError(problems, field,
               "{}{} is less than the finer tier's {}; distances must not fall from "
               "high to low, so raise it",
               tiers[i]->distance ? "" : "the default of ", distance, finer_distance);
    }
    finer_distance = distance;
    const double stay_reach = distance * (1 + trait.hysteresis);
    settings.enter_reach2[i] = distance * distance;
    settings.stay_reach2[i] = stay_reach * stay_reach;
    settings.max_count[i] = tiers[i]->max_count;
  }
}

void CompileSchedule(const SimulationLodTrait& trait, const FieldPath& path, LodSettings& settings,
                     Problems& problems) {
  const auto warn_if_unused = [&](const FieldPath& field) {
    if (trait.variable_ticking) return;
    AddWarning(problems, field,
               "has no effect, as entities update on every frame; add `variable_ticking: true`");
  };
  const std::array intervals = {trait.high.tick_interval, trait.medium.tick_interval,
                                trait.low.tick_interval, trait.off.tick_interval};
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const FieldPath field = path / kTierKeys[i] / "tick_interval";
    if (intervals[i] && CheckDuration(problems, field, *intervals[i])) warn_if_unused(field);
    if (trait.variable_ticking) settings.interval[i] = intervals[i].value_or(kDefaultIntervals[i]);
  }
  if (trait.off.policy) warn_if_unused(path / "off" / "policy");
  if (trait.spread) warn_if_unused(path / "spread");
  if (!trait.variable_ticking) return;
  settings.variable_ticking = true;
  settings.off_policy = trait.off.policy.value_or(OffPolicy::kTick);
  settings.spread = trait.spread;
  settings.catch_up_on_write = trait.catch_up_on_write;
}

LodSettings CompileLod(const SimulationLodTrait& trait, const FieldPath& path, Problems& problems) {
  LodSettings settings;
  CompileDistances(trait, path, settings, problems);
  CompileSchedule(trait, path, settings, problems);
  return settings;
}

MovementSettings CompileMovement(const MovementTrait& trait, const AttributeCatalog& attributes,
                                 const FieldPath& path, Problems& problems) {
  CheckNotNegative(problems, path / "speed", trait.speed);
  if (trait.speed_attribute.empty()) return {trait.speed};
  const auto slot = attributes.Find(trait.speed_attribute, path / "speed_attribute", problems);
  if (slot && attributes[*slot].is_rule_target) {
    AddError(problems, path / "speed_attribute",
             "{} is a rule's target, so the pace would never hold still; name an attribute that "
             "only writes and effects change",
             Quoted(trait.speed_attribute));
  }
  return {trait.speed, slot};
}

// An entity config's traits, each compiled on its own. A trait is compiled once, where it is
// written, so that its problems are reported once however many children inherit it.
struct Traits {
  std::optional<std::vector<double>> initial;
  // Null if the trait names no known profile.
  std::optional<const RegenerationProfile*> profile;
  std::optional<LodSettings> lod;
  std::optional<std::vector<Threshold>> thresholds;
  std::optional<std::vector<EffectIndex>> effects;
  std::optional<MovementSettings> movement;

  void InheritFrom(const Traits& parent);
};

std::vector<double> CompileInitial(const AttributesTrait& trait, const CompiledConfig& compiled,
                                   const FieldPath& path, Problems& problems) {
  std::vector<double> initial(compiled.attributes.size());
  for (Slot slot = 0; slot < initial.size(); ++slot)
    initial[slot] = compiled.attributes[slot].initial;
  std::set<Slot> given;
  for (const auto& [name, value] : trait.initial) {
    const FieldPath field = path / Printable(name);
    const auto slot = compiled.attributes.Find(name, field, problems);
    if (!slot) continue;
    if (!given.insert(*slot).second) {
      AddError(problems, field, "{} is given twice, in different letter case; remove one",
               Quoted(name));
    }
    CheckInitial(value, compiled.attributes[*slot].bounds.fixed, field, problems);
    initial[*slot] = WithoutNegativeZero(value);
  }
  return initial;
}

const RegenerationProfile* FindProfile(const std::vector<RegenerationProfile>& profiles,
                                       const std::string& id, const FieldPath& path,
                                       Problems& problems) {
  const auto found = std::ranges::find(profiles, id, &RegenerationProfile::id);
  if (found != profiles.end()) return &*found;
  AddError(problems, path, "there is no regeneration profile {}; {}", Quoted(id),
           SuggestName(id, NamesOf(profiles, &RegenerationProfile::id)));
  return nullptr;
}

std::vector<Threshold> CompileThresholds(const std::vector<ThresholdConfig>& configs,
                                         const CompiledConfig& compiled, const FieldPath& path,
                                         Problems& problems) {
  std::vector<Threshold> thresholds;
  if (!CheckCount(problems, path, configs.size(), kMaxThresholds)) return thresholds;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [name, attribute, test, modifiers, despawn, of, on_enter, on_exit] = configs[i];
    if (CheckName(problems, path[i] / "name", name) && !names.insert(name).second) {
      AddError(problems, path[i] / "name", "an earlier threshold is named {} too; rename one",
               Quoted(name));
    }
    const auto slot = compiled.attributes.Find(attribute, path[i] / "attribute", problems);
    const Modifiers held =
        CompileModifiers(modifiers, compiled.attributes,
                         "a threshold can modify only rates; move this modifier to an effect",
                         path[i] / "modifiers", problems);
    const auto factor = ResolveOf(compiled.attributes, of, path[i] / "of", problems);
    if (despawn && (!on_enter.empty() || !on_exit.empty())) {
      AddError(
          problems, path[i] / (on_enter.empty() ? "on_exit" : "on_enter"),
          "a threshold that despawns leaves no entity to act; remove `despawn`, or the actions");
    }
    Threshold threshold{Name::Intern(name),
                        slot.value_or(0),
                        test.value_or(Comparison()),
                        held.of_rates,
                        despawn,
                        factor,
                        CompileActions(on_enter, compiled, path[i] / "on_enter", problems),
                        CompileActions(on_exit, compiled, path[i] / "on_exit", problems)};
    if (!threshold.test.IsOrdering())
      AddError(problems, path[i],
               "a threshold cannot test for equality; use `at_least` or `at_most`");
    if (CheckComparison(problems, path[i], test) && slot)
      thresholds.push_back(std::move(threshold));
  }
  return thresholds;
}

void Traits::InheritFrom(const Traits& parent) {
  if (!initial) initial = parent.initial;
  if (!profile) profile = parent.profile;
  if (!lod) lod = parent.lod;
  if (!thresholds) thresholds = parent.thresholds;
  if (!effects) effects = parent.effects;
  if (!movement) movement = parent.movement;
}

Traits CompileTraits(const EntityConfig& entity, const WorldConfig& config,
                     const CompiledConfig& compiled, const FieldPath& path, Problems& problems) {
  Traits traits;
  if (entity.attributes) {
    traits.initial =
        CompileInitial(*entity.attributes, compiled, path / "attributes.initial", problems);
  }
  if (entity.regeneration) {
    traits.profile = FindProfile(config.regeneration_profiles, entity.regeneration->profile,
                                 path / "regeneration.profile", problems);
  }
  if (entity.simulation_lod) {
    traits.lod = CompileLod(*entity.simulation_lod, path / "simulation_lod", problems);
  }
  if (!entity.thresholds.empty()) {
    traits.thresholds =
        CompileThresholds(entity.thresholds, compiled, path / "thresholds", problems);
  }
  if (!entity.effects.empty())
    traits.effects = ResolveEffects(compiled, entity.effects, path / "effects", problems);
  if (entity.movement) {
    traits.movement =
        CompileMovement(*entity.movement, compiled.attributes, path / "movement", problems);
  }
  return traits;
}

using Parents = std::vector<std::optional<std::size_t>>;

FieldPath PathOf(std::size_t index) { return FieldPath("entity_configs")[index]; }

Parents FindParents(const std::vector<EntityConfig>& configs, Problems& problems) {
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const std::string& name = configs[i].name;
    if (CheckName(problems, PathOf(i) / "name", name) && !by_name.emplace(name, i).second) {
      AddError(problems, PathOf(i) / "name", "an earlier entity config is named {} too; rename one",
               Quoted(name));
    }
  }
  Parents parents(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const std::string& parent = configs[i].parent;
    if (const auto found = by_name.find(parent); found != by_name.end()) {
      parents[i] = found->second;
    } else if (!parent.empty()) {
      AddError(problems, PathOf(i) / "parent", "there is no entity config {}; {}", Quoted(parent),
               SuggestName(parent, NamesOf(configs, &EntityConfig::name)));
    }
  }
  return parents;
}

// Reports each cycle once and cuts it, so that the rest can still be checked.
void CutCycles(const std::vector<EntityConfig>& configs, Parents& parents, Problems& problems) {
  for (std::size_t i = 0; i < configs.size(); ++i) {
    std::optional<std::size_t> ancestor = parents[i];
    for (std::size_t steps = 0; ancestor && *ancestor != i && steps < configs.size(); ++steps) {
      ancestor = parents[*ancestor];
    }
    if (ancestor != i) continue;
    AddError(problems, PathOf(i) / "parent",
             "parent {} leads back to {} in a cycle; remove one `parent` from it",
             Quoted(configs[i].parent), Quoted(configs[i].name));
    parents[i].reset();
  }
}

void CheckTraitsFit(const Traits& traits, std::string_view name, const FieldPath& path,
                    Problems& problems) {
  if (traits.initial) return;
  const auto report = [&](const char* trait) {
    AddError(problems, path / trait, "{} has `{}` but no attributes trait; add `attributes: {{}}`",
             Quoted(name), trait);
  };
  if (traits.profile) report("regeneration");
  if (traits.thresholds) report("thresholds");
  if (traits.movement && traits.movement->speed_attribute) report("movement.speed_attribute");
}

// A child's trait replaces its parent's whole, which its author may not expect of a few values.
void WarnOfDroppedInitials(const AttributesTrait& own, std::span<const double> of_parent,
                           const EntityConfig& child, const AttributeCatalog& attributes,
                           const FieldPath& path, Problems& problems) {
  SlotSet given;
  for (const auto& [name, value] : own.initial) {
    if (const auto slot = attributes.Find(name)) given.set(*slot);
  }
  for (Slot slot = 0; slot < of_parent.size(); ++slot) {
    if (given[slot] || of_parent[slot] == attributes[slot].initial) continue;
    AddWarning(problems, path / "attributes",
               "{} has `attributes` of its own, so {} starts at the schema's {} and not at {} as "
               "in its parent {}; give the value that you mean in `initial`",
               Quoted(child.name), Quoted(attributes.names()[slot]), attributes[slot].initial,
               of_parent[slot], Quoted(child.parent));
  }
}

Archetype MakeArchetype(std::size_t index, const Traits& traits, const WorldConfig& config,
                        const CompiledConfig& compiled, Problems& problems) {
  Archetype archetype{.index = index, .name = Name::Intern(config.entity_configs[index].name)};
  archetype.seed = compiled.seed;
  archetype.lod = traits.lod;
  archetype.movement = traits.movement;
  if (traits.effects) archetype.starting_effects = *traits.effects;
  CheckTraitsFit(traits, archetype.name, PathOf(index), problems);
  if (traits.initial) {
    archetype.has_attributes = true;
    archetype.initial = *traits.initial;
    if (traits.thresholds) archetype.thresholds = *traits.thresholds;
    if (const RegenerationProfile* profile = traits.profile.value_or(nullptr)) {
      CompileRules(*profile, config, compiled.attributes, PathOf(index), archetype, problems);
    }
  }
  LayOut(archetype, compiled.effects, compiled.attributes);
  return archetype;
}

}  // namespace

std::vector<Archetype> CompileArchetypes(const WorldConfig& config, const CompiledConfig& compiled,
                                         Problems& problems) {
  const std::vector<EntityConfig>& configs = config.entity_configs;
  Parents parents = FindParents(configs, problems);
  CutCycles(configs, parents, problems);

  std::vector<Traits> own_traits;
  own_traits.reserve(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) {
    own_traits.push_back(CompileTraits(configs[i], config, compiled, PathOf(i), problems));
  }

  std::vector<Archetype> archetypes;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    Traits traits = own_traits[i];
    for (auto ancestor = parents[i]; ancestor; ancestor = parents[*ancestor]) {
      traits.InheritFrom(own_traits[*ancestor]);
    }
    archetypes.push_back(MakeArchetype(i, traits, config, compiled, problems));
  }
  for (std::size_t i = 0; i < configs.size() && !problems.IsHopeless(); ++i) {
    if (!configs[i].attributes || !parents[i]) continue;
    WarnOfDroppedInitials(*configs[i].attributes, archetypes[*parents[i]].initial, configs[i],
                          compiled.attributes, PathOf(i), problems);
  }
  return archetypes;
}

}  // namespace tickwell
