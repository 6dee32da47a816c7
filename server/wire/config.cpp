#include "wire/config.h"

#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>

#include "common/refusals.h"
#include "common/text.h"
#include "wire/limits.h"
#include "wire/values.h"

namespace tickwell::wire {
namespace {

AttributeConfig ToAttribute(const v1::Attribute& attribute) {
  return {.name = attribute.name(),
          .initial = If(attribute.has_initial(), attribute.initial()),
          .min = If(attribute.has_min(), attribute.min()),
          .max = If(attribute.has_max(), attribute.max()),
          .clamp = !attribute.has_clamp() || attribute.clamp(),
          .max_attribute = attribute.max_attribute(),
          .keep_ratio = attribute.keep_ratio()};
}

Schemas ToSchemas(const v1::Schemas& schemas) {
  const auto to_schema = [](bool is_present, const v1::Schema& schema) {
    return If(is_present, ConvertEach(schema.attributes(), ToAttribute));
  };
  return {.vital = to_schema(schemas.has_vital(), schemas.vital()),
          .combat = to_schema(schemas.has_combat(), schemas.combat()),
          .support = to_schema(schemas.has_support(), schemas.support())};
}

RuleConfig ToRule(const v1::RegenerationRule& message) {
  RuleConfig rule{
      .target = message.target(),
      .constant_rate = message.constant_rate(),
      .use_rate_attribute = If(message.has_use_rate_attribute(), message.use_rate_attribute()),
      .rate_attribute = message.rate_attribute(),
      .tick_interval = ToMicros(message.tick_interval())};
  if (message.has_rate_attribute_scale())
    rule.rate_attribute_scale = message.rate_attribute_scale();
  if (message.has_per()) rule.per = ToMicros(message.per());
  return rule;
}

RegenerationProfile ToProfile(const v1::RegenerationProfile& profile) {
  return {.id = profile.id(), .rules = ConvertEach(profile.rules(), ToRule)};
}

TierConfig ToTierConfig(const v1::LodTier& tier) {
  return {.distance = If(tier.has_distance(), tier.distance()),
          .tick_interval = If(tier.has_tick_interval(), ToMicros(tier.tick_interval())),
          .max_count = If(tier.has_max_count(), tier.max_count())};
}

std::optional<OffPolicy> ToOffPolicy(v1::OffPolicy policy) {
  switch (policy) {
    case v1::OFF_POLICY_TICK:
      return OffPolicy::kTick;
    case v1::OFF_POLICY_DEFER:
      return OffPolicy::kDefer;
    case v1::OFF_POLICY_FREEZE:
      return OffPolicy::kFreeze;
    default:
      return std::nullopt;
  }
}

SimulationLodTrait ToLodTrait(const v1::SimulationLodTrait& message) {
  const v1::OffTier& off = message.off();
  SimulationLodTrait trait{
      .variable_ticking = message.variable_ticking(),
      .spread = message.spread(),
      .high = ToTierConfig(message.high()),
      .medium = ToTierConfig(message.medium()),
      .low = ToTierConfig(message.low()),
      .off = {.tick_interval = If(off.has_tick_interval(), ToMicros(off.tick_interval())),
              .policy = ToOffPolicy(off.policy())}};
  if (message.has_hysteresis()) trait.hysteresis = message.hysteresis();
  if (message.has_catch_up_on_write()) trait.catch_up_on_write = message.catch_up_on_write();
  return trait;
}

ModifierConfig ToModifier(const v1::Modifier& message) {
  ModifierConfig modifier{.target = message.target(),
                          .rate_bonus = message.rate_bonus(),
                          .suspend = message.suspend(),
                          .value_bonus = If(message.has_value_bonus(), message.value_bonus()),
                          .value_percent = If(message.has_value_percent(), message.value_percent()),
                          .value_scale = If(message.has_value_scale(), message.value_scale())};
  if (message.has_rate_scale()) modifier.rate_scale = message.rate_scale();
  return modifier;
}

PulseAmountConfig ToPulseAmount(const v1::PulseAmount& message) {
  return {message.attribute(), message.amount(), message.of()};
}

ActionConfig ToAction(const v1::Action& action) {
  return {.require = ToTests(action.require()),
          .chance = If(action.has_chance(), action.chance()),
          .set = ConvertEach(action.set(), ToPulseAmount),
          .add = ConvertEach(action.add(), ToPulseAmount),
          .remove_effects = ToStrings(action.remove_effects()),
          .apply_effects = ConvertEach(action.apply_effects(), ToApplication<v1::ActionEffect>),
          .repeat = action.repeat()};
}

AuraConfig ToAura(const v1::Aura& aura) {
  return {.effect = aura.effect(),
          .radius = If(aura.has_radius(), aura.radius()),
          .entity_configs = ToStrings(aura.entity_configs()),
          .same = aura.same(),
          .other = aura.other(),
          .include_self = aura.include_self()};
}

Stacking ToStacking(v1::Stacking stacking) {
  const bool is_chosen = v1::Stacking_IsValid(stacking) && stacking != v1::STACKING_UNSPECIFIED;
  return is_chosen ? static_cast<Stacking>(stacking - v1::STACKING_MERGE) : Stacking::kMerge;
}

EffectConfig ToEffect(const v1::Effect& effect) {
  return {.name = effect.name(),
          .duration = If(effect.has_duration(), ToMicros(effect.duration())),
          .max_strength = If(effect.has_max_strength(), effect.max_strength()),
          .modifiers = ConvertEach(effect.modifiers(), ToModifier),
          .every = If(effect.has_every(), ToMicros(effect.every())),
          .add = ConvertEach(effect.add(), ToPulseAmount),
          .stacking = ToStacking(effect.stacking()),
          .max_instances = If(effect.has_max_instances(), effect.max_instances()),
          .conditions = ToTests(effect.while_()),
          .keep_progress = effect.keep_progress(),
          .on_pulse = ConvertEach(effect.on_pulse(), ToAction),
          .on_end = ConvertEach(effect.on_end(), ToAction),
          .aura = If(effect.has_aura(), ToAura(effect.aura())),
          .pause_offline = effect.pause_offline()};
}

ThresholdConfig ToThreshold(const v1::Threshold& threshold) {
  return {.name = threshold.name(),
          .attribute = threshold.attribute(),
          .test = ToComparison(threshold),
          .modifiers = ConvertEach(threshold.modifiers(), ToModifier),
          .despawn = threshold.despawn(),
          .of = threshold.of(),
          .on_enter = ConvertEach(threshold.on_enter(), ToAction),
          .on_exit = ConvertEach(threshold.on_exit(), ToAction)};
}

MovementTrait ToMovementTrait(const v1::MovementTrait& message) {
  MovementTrait trait{.speed_attribute = message.speed_attribute()};
  if (message.has_speed()) trait.speed = message.speed();
  return trait;
}

EntityConfig ToEntityConfig(const v1::EntityConfig& entity) {
  const auto& initial = entity.attributes().initial();
  return {
      .name = entity.name(),
      .parent = entity.parent(),
      .attributes = If(entity.has_attributes(), AttributesTrait{{initial.begin(), initial.end()}}),
      .regeneration =
          If(entity.has_regeneration(), RegenerationTrait{entity.regeneration().profile()}),
      .simulation_lod = If(entity.has_simulation_lod(), ToLodTrait(entity.simulation_lod())),
      .thresholds = ConvertEach(entity.thresholds(), ToThreshold),
      .effects = ToStrings(entity.effects()),
      .movement = If(entity.has_movement(), ToMovementTrait(entity.movement()))};
}

void CheckEnums(const v1::WorldConfig& config, Problems& problems) {
  if (!v1::Clock_IsValid(config.clock())) {
    AddError(problems, FieldPath("clock"), "{} is no clock; use CLOCK_MANUAL or CLOCK_REALTIME",
             static_cast<int>(config.clock()));
  }
  if (!v1::Downtime_IsValid(config.downtime())) {
    AddError(problems, FieldPath("downtime"),
             "{} is no choice; use DOWNTIME_SKIP or DOWNTIME_CATCH_UP",
             static_cast<int>(config.downtime()));
  }
  for (int i = 0; i < config.effects_size(); ++i) {
    const int stacking = config.effects(i).stacking();
    if (v1::Stacking_IsValid(stacking)) continue;
    AddError(problems, FieldPath("effects")[static_cast<std::size_t>(i)] / "stacking",
             "{} is no stacking; use one such as STACKING_PER_SOURCE", stacking);
  }
  for (int i = 0; i < config.entity_configs_size(); ++i) {
    const int policy = config.entity_configs(i).simulation_lod().off().policy();
    if (v1::OffPolicy_IsValid(policy)) continue;
    AddError(problems,
             FieldPath("entity_configs")[static_cast<std::size_t>(i)] / "simulation_lod.off.policy",
             "{} is no policy; use OFF_POLICY_TICK, OFF_POLICY_DEFER or OFF_POLICY_FREEZE", policy);
  }
}

void CheckMaxCatchUp(const v1::WorldConfig& config, Problems& problems) {
  const Micros most = ToMicros(config.max_catch_up());
  if (!config.has_max_catch_up() || (most > 0 && most <= kLongestDowntime)) return;
  AddError(problems, FieldPath("max_catch_up"),
           "{}s is out of range; use more than 0s, and up to 10 years",
           static_cast<double>(most) / kSecond);
}

bool CheckSize(const v1::WorldConfig& config, Problems& problems) {
  std::size_t bytes = config.ByteSizeLong();
  for (const auto& batch : config.entities()) bytes -= batch.ByteSizeLong();
  for (const auto& viewer : config.viewers()) bytes -= viewer.ByteSizeLong();
  if (bytes <= kMaxConfigBytes) return true;
  AddPastLimit(
      problems, FieldPath("entity_configs"),
      fmt::format("the config takes {} bytes, past the limit of {}; share traits through `parent`",
                  bytes, kMaxConfigBytes));
  return false;
}

// The rest of this namespace serves DiffConfigs. It goes by the descriptors, so a new field is
// covered. Protobuf's MessageDifferencer would name a list's elements by index, and not by name.

using google::protobuf::Duration;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Lines = std::vector<std::string>;

void DiffMessages(const Message& before, const Message& after, const FieldPath& path, Lines& lines);

std::string TextOf(const Message& message, const FieldDescriptor& field) {
  const auto& reflection = *message.GetReflection();
  if (field.has_presence() && !reflection.HasField(message, &field)) return "unset";
  if (field.message_type() == Duration::descriptor()) {
    return google::protobuf::util::TimeUtil::ToString(
        dynamic_cast<const Duration&>(reflection.GetMessage(message, &field)));
  }
  if (field.message_type() != nullptr) return "set";
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING)
    return Quoted(reflection.GetString(message, &field));
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(message, &field, -1, &text);
  return text;
}

// Whether each element of the list starts with a name, id or target that no other has.
bool HasNamedElements(const FieldDescriptor& list) {
  const auto* type = list.message_type();
  return type != nullptr && type != v1::AttributeTest::descriptor() &&
         type != v1::PulseAmount::descriptor() && type != v1::Action::descriptor();
}

std::string TextOfList(const Message& message, const FieldDescriptor& field) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseUtf8StringEscaping(true);
  std::string text;
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    std::string element;
    printer.PrintFieldValueToString(message, &field, i, &element);
    if (field.message_type() != nullptr) element = fmt::format("{{ {}}}", element);
    text += (i > 0 ? ", " : "") + element;
  }
  return "[" + text + "]";
}

// Of a list whose elements are named.
struct Elements {
  std::map<std::string, const Message*> by_name;
  std::vector<std::string> order;

  Elements(const Message& message, const FieldDescriptor& field) {
    const auto& reflection = *message.GetReflection();
    for (int i = 0; i < reflection.FieldSize(message, &field); ++i) {
      const Message& element = reflection.GetRepeatedMessage(message, &field, i);
      order.push_back(element.GetReflection()->GetString(element, field.message_type()->field(0)));
      by_name[order.back()] = &element;
    }
  }
};

void DiffLists(Elements before, Elements after, bool is_ordered, const FieldPath& path,
               Lines& lines) {
  const auto path_of = [&](const std::string& name) {
    return FieldPath(fmt::format("{}[{}]", path.text(), Printable(name)));
  };
  for (const auto& [name, element] : before.by_name) {
    if (after.by_name.contains(name)) continue;
    lines.push_back(path_of(name).text() + ": removed");
    std::erase(before.order, name);
  }
  for (const auto& [name, element] : after.by_name) {
    if (before.by_name.contains(name)) {
      DiffMessages(*before.by_name[name], *element, path_of(name), lines);
    } else {
      lines.push_back(path_of(name).text() + ": added");
      std::erase(after.order, name);
    }
  }
  if (is_ordered && before.order != after.order) lines.push_back(path.text() + ": reordered");
}

void DiffField(const Message& before, const Message& after, const FieldDescriptor& field,
               const FieldPath& path, Lines& lines) {
  if (field.is_repeated() && HasNamedElements(field)) {
    DiffLists({before, field}, {after, field}, !field.is_map(), path, lines);
    return;
  }
  const auto text_of = field.is_repeated() ? TextOfList : TextOf;
  const std::string was = text_of(before, field);
  const std::string is = text_of(after, field);
  if (was != is) {
    lines.push_back(fmt::format("{}: {} -> {}", path.text(), was, is));
  } else if (!field.is_repeated() && field.message_type() != nullptr &&
             field.message_type() != Duration::descriptor()) {
    const auto& reflection = *before.GetReflection();
    DiffMessages(reflection.GetMessage(before, &field), reflection.GetMessage(after, &field), path,
                 lines);
  }
}

void DiffMessages(const Message& before, const Message& after, const FieldPath& path,
                  Lines& lines) {
  for (int i = 0; i < before.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor& field = *before.GetDescriptor()->field(i);
    if (field.name() == "entities" || field.name() == "viewers") continue;
    const std::size_t first_line = lines.size();
    DiffField(before, after, field, path / field.name(), lines);
    if (field.name() != "initial") continue;
    for (std::string& line : std::span(lines).subspan(first_line))
      line += ", but living entities keep their values";
  }
}

}  // namespace

WorldConfig ToConfigWithoutStart(const v1::WorldConfig& config, Problems& problems) {
  // First, so that the refusal is quick.
  if (!CheckSize(config, problems)) return {};
  CheckEnums(config, problems);
  CheckMaxCatchUp(config, problems);
  WorldConfig converted{
      .schemas = ToSchemas(config.schemas()),
      .regeneration_profiles = ConvertEach(config.regeneration_profiles(), ToProfile),
      .entity_configs = ConvertEach(config.entity_configs(), ToEntityConfig),
      .effects = ConvertEach(config.effects(), ToEffect),
      .seed = config.seed()};
  converted.rewind_ticks = config.rewind_ticks();
  if (config.has_aura_interval()) converted.aura_interval = ToMicros(config.aura_interval());
  if (config.has_tick_rate()) converted.tick_rate = config.tick_rate();
  return converted;
}

WorldConfig ToConfig(const v1::WorldConfig& config, Problems& problems) {
  if (!CheckSize(config, problems)) return {};
  WorldConfig converted = ToConfigWithoutStart(config, problems);
  converted.entities = ConvertEach(config.entities(), ToSpawnCommand<v1::EntityBatch>);
  converted.viewers = ToViewers(config.viewers());
  return converted;
}

std::vector<std::string> DiffConfigs(const v1::WorldConfig& before, const v1::WorldConfig& after) {
  Lines lines;
  DiffMessages(before, after, {}, lines);
  const auto same = [](const Message& a, const Message& b) {
    return google::protobuf::util::MessageDifferencer::Equals(a, b);
  };
  if (!std::ranges::equal(before.entities(), after.entities(), same))
    lines.emplace_back("entities: changed, but only a new world starts with them");
  if (!std::ranges::equal(before.viewers(), after.viewers(), same))
    lines.emplace_back("viewers: changed, but only a new world starts with them");
  return lines;
}

}  // namespace tickwell::wire
