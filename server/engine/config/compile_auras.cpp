// Auras, the effects that they grant, and the effects that lead to one.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/config/compile.h"
#include "engine/types.h"

namespace tickwell {
namespace {

void CheckGranted(const EffectConfig& config, const FieldPath& path, Problems& problems) {
  for (const auto& [field, is_given] : {std::pair("duration", config.duration.has_value()),
                                        std::pair("stacking", config.stacking != Stacking::kMerge),
                                        std::pair("max_strength", config.max_strength.has_value()),
                                        std::pair("aura", config.aura.has_value())}) {
    if (!is_given) continue;
    AddError(problems, path / field,
             "an aura grants {}, so an entity has one instance for just as long as that reaches "
             "it; remove `{}`, or move it to an effect that this one's `on_pulse` applies",
             Quoted(config.name), field);
  }
  if (config.on_end.empty()) return;
  AddWarning(problems, path / "on_end",
             "never runs, as an aura grants {} and taking it away is no end; remove it",
             Quoted(config.name));
}

// The attributes that something other than a call can change.
SlotSet SlotsThatChangeByThemselves(const CompiledConfig& compiled) {
  SlotSet slots;
  const auto add_action = [&](const Action& action) { slots |= action.written.slots; };
  const auto add_holder = [&](const auto& holder) {
    for (const Modifier& modifier : holder.modifiers) slots.set(modifier.target);
    holder.ForEachAction(add_action);
  };
  for (const Effect& effect : compiled.effects) {
    add_holder(effect);
    slots |= effect.pulse_slots.slots | effect.stat_slots;
  }
  for (const Archetype& archetype : compiled.archetypes)
    std::ranges::for_each(archetype.thresholds, add_holder);
  for (Slot slot = 0; slot < compiled.attributes.size(); ++slot) {
    const Attribute& attribute = compiled.attributes[slot];
    if (attribute.is_rule_target || attribute.bounds.max_attribute) slots.set(slot);
  }
  return slots;
}

std::optional<Slot> ResolveSide(const std::string& name, const AttributeCatalog& attributes,
                                const SlotSet& changing, const FieldPath& path,
                                Problems& problems) {
  const auto slot = name.empty() ? std::nullopt : attributes.Find(name, path, problems);
  if (slot && changing[*slot]) {
    AddError(problems, path,
             "a rule, pulse, action, modifier or `max_attribute` can change {}; name an attribute "
             "that only calls write, such as a team's number",
             Quoted(name));
  }
  return slot;
}

void FindThoseReached(const std::vector<std::string>& names, const CompiledConfig& compiled,
                      const FieldPath& path, Aura& aura, Problems& problems) {
  aura.reaches.assign(compiled.archetypes.size(), names.empty());
  if (!CheckCount(problems, path, names.size(), kMaxEntityConfigs)) return;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const Archetype* archetype = compiled.FindArchetype(names[i], path[i], problems))
      aura.reaches[archetype->index] = true;
  }
  for (const Archetype& archetype : compiled.archetypes) {
    if ((aura.same || aura.other) && !archetype.has_attributes)
      aura.reaches[archetype.index] = false;
  }
}

}  // namespace

void DeclareAuras(const std::vector<EffectConfig>& configs, CompiledConfig& compiled,
                  Problems& problems) {
  const FieldPath path("effects");
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const std::optional<AuraConfig>& aura = configs[i].aura;
    if (!aura) continue;
    if (aura->radius) CheckNotNegative(problems, path[i] / "aura.radius", *aura->radius);
    const Effect* found = compiled.FindEffect(aura->effect, path[i] / "aura.effect", problems);
    if (found == nullptr) continue;
    Effect& granted = compiled.effects[found->index];
    if (!std::exchange(granted.is_granted, true))
      CheckGranted(configs[granted.index], path[granted.index], problems);
    if (!aura->radius) granted.is_granted_to_all = true;
    compiled.effects[i].aura = {
        .granted = &granted, .radius = aura->radius, .includes_self = aura->include_self};
  }
}

void MarkLeadsToAuras(std::vector<Effect>& effects) {
  std::vector<std::vector<EffectIndex>> appliers(effects.size());
  std::vector<EffectIndex> to_mark;
  for (const Effect& effect : effects) {
    if (effect.aura) to_mark.push_back(effect.index);
    effect.ForEachAction([&](const Action& action) {
      for (const EffectToApply& applied : action.apply_effects)
        appliers[applied.effect->index].push_back(effect.index);
    });
  }
  while (!to_mark.empty()) {
    const EffectIndex index = to_mark.back();
    to_mark.pop_back();
    if (!std::exchange(effects[index].leads_to_aura, true))
      to_mark.insert(to_mark.end(), appliers[index].begin(), appliers[index].end());
  }
}

void LinkAuras(const WorldConfig& config, CompiledConfig& compiled, Problems& problems) {
  CheckPeriod(problems, FieldPath("aura_interval"), config.aura_interval);
  if (std::ranges::none_of(compiled.effects, &Effect::is_granted)) return;
  compiled.aura_interval = config.aura_interval;
  const SlotSet changing = SlotsThatChangeByThemselves(compiled);
  for (Effect& effect : compiled.effects) {
    if (!effect.aura) continue;
    const AuraConfig& authored = *config.effects[effect.index].aura;
    const FieldPath path = FieldPath("effects")[effect.index] / "aura";
    Aura& aura = *effect.aura;
    aura.same = ResolveSide(authored.same, compiled.attributes, changing, path / "same", problems);
    aura.other =
        ResolveSide(authored.other, compiled.attributes, changing, path / "other", problems);
    for (const auto side : {aura.same, aura.other}) {
      if (side) compiled.sides.set(*side);
    }
    FindThoseReached(authored.entity_configs, compiled, path / "entity_configs", aura, problems);
    if (!aura.same || aura.same != aura.other) continue;
    AddWarning(problems, path / "other",
               "names the attribute of `same`, so the aura reaches nobody; remove one");
  }
}

}  // namespace tickwell
