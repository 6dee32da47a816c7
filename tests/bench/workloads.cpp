#include "bench/workloads.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "engine/commands.h"

namespace tickwell::bench {
namespace {

constexpr double kMetresPerFrame = 10.0 / kTickRate;

std::string LodText(const Workload& workload) {
  const auto tier = [&](std::size_t i) {
    const bool is_limited = workload.has_crowd && i < 2;
    return fmt::format(
        "{{distance: {}, tick_interval: {}us{}}}", kDistances[i], kIntervals[i],
        is_limited ? fmt::format(", max_count: {}", CrowdLimits(workload.entities)[i]) : "");
  };
  return fmt::format(
      "simulation_lod: {{variable_ticking: true, spread: true, hysteresis: {}, high: {}, medium: "
      "{}, low: {}, off: {{tick_interval: {}us}}}}",
      kHysteresis, tier(0), tier(1), tier(2), kIntervals[3]);
}

std::string ChildrenText(const Workload& workload) {
  std::string text;
  for (std::uint32_t i = 1; i < workload.entity_configs; ++i)
    text += fmt::format("  - {{name: unit{}, parent: unit}}\n", i);
  return text;
}

std::string BatchesText(const Workload& workload) {
  std::string text;
  for (std::uint32_t i = 1; i < workload.entity_configs; ++i) {
    text += fmt::format(
        "  - {{entity_config: unit{0}, count: {1}, scatter: {{x: {{max: {2}}}, y: {{max: {2}}}, "
        "attributes: [{{attribute: Hunger, max: 100}}]}}}}\n",
        i, workload.entities / workload.entity_configs, workload.map_size);
  }
  return text;
}

std::size_t EffectCount(Pulses pulses) {
  if (pulses == Pulses::kNone) return 0;
  return pulses == Pulses::kCombat ? kCombatEffects : kFactoryEffects;
}

std::string EffectsText(Pulses pulses) {
  const char* work = pulses == Pulses::kCombat
                         ? "add: [{attribute: Health, amount: -4}]"
                         : "while: [{attribute: Stamina, at_least: 1}], "
                           "add: [{attribute: Stamina, amount: -1}, {attribute: Mana, amount: 1}]";
  std::string text;
  for (std::size_t i = 0; i < EffectCount(pulses); ++i) {
    text += fmt::format("{{name: e{}, duration: {}us, every: {}us, {}}},", i, kCastDuration,
                        PeriodOf(pulses, i), work);
  }
  return text;
}

std::string AuraText() {
  return fmt::format(
      "{{name: stench, aura: {{effect: sick, radius: {}}}}}, "
      "{{name: sick, modifiers: [{{target: Stamina, rate_bonus: {}}}]}}",
      kAuraRadius, kAuraBonus);
}

}  // namespace

std::string WorldText(const Workload& workload) {
  return fmt::format(
      R"(
tick_rate: {tick_rate}
schemas:
  vital:
    attributes:
      - {{name: Health, min: 0, max: 100}}
      - {{name: Stamina, min: 0, max: 100}}
      - {{name: Hunger, min: 0, max: 100}}
      - {{name: Mana, min: 0, max: 100}}
      - {{name: Power, min: 0, max: 100}}
  combat: {{}}
  support: {{}}
regeneration_profiles:
  - id: steady
    rules:
      - {{target: Health, constant_rate: 2, rate_attribute: {source}, rate_attribute_scale: 0.25}}
      - {{target: Stamina, constant_rate: 5}}
      - {{target: Hunger, constant_rate: -1}}
      - {{target: Mana, constant_rate: 3, tick_interval: 0.5s}}
effects: [{effects}]
entity_configs:
  - name: unit
    attributes: {{}}
    {regeneration}
    thresholds: [{{name: hungry, attribute: Hunger, below: 20}}]
    {lod}
    {movement}
{children}
entities:
  - entity_config: unit
    count: {entities}
    scatter:
      seed: 1
      x: {{min: 0, max: {map}}}
      y: {{min: 0, max: {map}}}
      attributes:
        - {{attribute: Health, min: 0, max: 100}}
        - {{attribute: Stamina, min: {least_stamina}, max: 100}}
        - {{attribute: Hunger, min: {least_hunger}, max: 100}}
        - {{attribute: Mana, min: 0, max: 100}}
        - {{attribute: Power, min: 0, max: 100}}
{batches}
)",
      fmt::arg("tick_rate", kTickRate),
      fmt::arg("effects", workload.carriers > 0 ? AuraText() : EffectsText(workload.pulses)),
      fmt::arg("regeneration", workload.has_rules ? "regeneration: {profile: steady}" : ""),
      fmt::arg("least_stamina", workload.pulses == Pulses::kFactory ? -100 : 0),
      fmt::arg("source", workload.is_chained ? "Hunger" : "Power"),
      fmt::arg("lod", workload.has_lod ? LodText(workload) : ""),
      fmt::arg("movement", workload.walking != Walking::kNone
                               ? fmt::format("movement: {{speed: {}}}", kPace)
                               : ""),
      fmt::arg("children", ChildrenText(workload)), fmt::arg("batches", BatchesText(workload)),
      fmt::arg("entities", workload.entities / workload.entity_configs),
      fmt::arg("map", workload.map_size),
      fmt::arg("least_hunger", workload.crosses_threshold ? 0 : 60));
}

Script::Script(const Workload& workload, const Values& start) : workload_(workload) {
  if (workload.has_crowd) places_ = {start[5], start[6]};
  if (workload.pulses != Pulses::kNone) PlanFirstCasts();
}

FrameInput Script::NextFrame() {
  const bool is_long = workload_.has_lod && workload_.walking != Walking::kNone &&
                       tick_ < kSecondsOfWalking * kTickRate;
  const std::uint64_t first_tick = std::exchange(tick_, tick_ + (is_long ? kTickRate : 1));
  FrameInput input{.delta = DurationOfFrames(kTickRate, first_tick, tick_ - first_tick)};
  if (workload_.walking != Walking::kNone) AddWalks(first_tick, input);
  if (workload_.has_lod) AddViewers(input);
  if (workload_.has_crowd) AddMoves(input);
  if (workload_.pulses != Pulses::kNone) AddCasts(input);
  if (workload_.carriers > 0 && first_tick == 0) {
    input.casts = {{.apply_effects = {{"stench"}}}};
    for (std::uint64_t i = 0; i < workload_.carriers; ++i)
      input.casts[0].ids.push_back(EntityId{workload_.entities - i});
  }
  if (!workload_.is_live) return input;
  input.hits = {.ids = SomeAtRandom(100), .add = {{"Health"}}};
  for (std::size_t i = 0; i < input.hits.ids.size(); ++i)
    input.hits.add[0].values.push_back(-30 * Draw());
  input.reads = SomeAtRandom(100);
  return input;
}

// One from each group, so that none comes twice.
std::vector<EntityId> Script::SomeAtRandom(std::uint32_t one_in, bool are_shuffled) {
  std::vector<EntityId> ids;
  ids.reserve(workload_.entities / one_in);
  for (std::uint64_t first = 1; first + one_in - 1 <= workload_.entities; first += one_in) {
    ids.push_back(EntityId{first + static_cast<std::uint64_t>(Draw() * one_in)});
    if (!are_shuffled) continue;
    std::swap(ids.back(), ids[static_cast<std::size_t>(Draw() * static_cast<double>(ids.size()))]);
  }
  return ids;
}

// Each walks a straight line.
void Script::AddViewers(FrameInput& input) const {
  const RandomColumn fractions(2, 0, {0, 1});
  const double walked = static_cast<double>(tick_) * kMetresPerFrame;
  for (std::size_t i = 0; i < workload_.viewers; ++i) {
    const double heading = 2 * std::numbers::pi * fractions[3 * i];
    input.viewers.set.push_back(
        {"viewer" + std::to_string(i),
         {workload_.map_size * fractions[3 * i + 1] + walked * std::cos(heading),
          workload_.map_size * fractions[3 * i + 2] + walked * std::sin(heading)}});
  }
}

void Script::AddMoves(FrameInput& input) {
  const auto [one_in, step, are_shuffled] = workload_.movers;
  input.moves.ids = SomeAtRandom(one_in, are_shuffled);
  for (std::size_t axis = 0; axis < places_.size(); ++axis) {
    input.moves.positions[axis].reserve(input.moves.ids.size());
    for (const EntityId id : input.moves.ids) {
      double& coordinate = places_[axis][ToNumber(id) - 1];
      input.moves.positions[axis].push_back(coordinate += step * (2 * Draw() - 1));
    }
  }
}

void Script::AddWalks(std::uint64_t first_tick, FrameInput& input) {
  const bool patrols = workload_.walking == Walking::kPatrol;
  if (patrols && first_tick > 0) return;
  const std::uint64_t period = patrols ? 1 : 10 * kTickRate;
  auto& [ids, route, keys, skip_missing] = input.walks;
  for (std::uint64_t tick = first_tick; tick < std::min(tick_, first_tick + period); ++tick) {
    for (std::uint64_t id = 1 + tick % period; id <= workload_.walkers(); id += period)
      ids.push_back(EntityId{id});
  }
  route = {.waypoints = std::vector<PositionColumns>(patrols ? 4 : 1),
           .loop = patrols,
           .relative = true};
  for (PositionColumns& point : route.waypoints) {
    for (std::size_t i = 0; i < 2 * ids.size(); ++i)
      point[i % 2].push_back((patrols ? 50 : 20) * (2 * Draw() - 1));
  }
}

void Script::PlanFirstCasts() {
  const std::size_t effects = EffectCount(workload_.pulses);
  const auto frames =
      static_cast<std::size_t>(PeriodOf(workload_.pulses, effects - 1) / kSecond * kTickRate);
  first_casts_.assign(frames, std::vector<std::vector<EntityId>>(effects));
  const bool is_combat = workload_.pulses == Pulses::kCombat;
  for (std::uint64_t id = 1; id <= workload_.entities; id += is_combat ? kEntitiesToAFighter : 1) {
    for (std::size_t effect = 0; effect < effects; ++effect) {
      if (is_combat || effect == id % effects)
        first_casts_[static_cast<std::size_t>(Draw() * static_cast<double>(frames))][effect]
            .push_back(EntityId{id});
    }
  }
}

// In combat, a tenth of the fighters are cast on each second, by a thousand casters.
void Script::AddCasts(FrameInput& input) {
  const std::size_t fighters = workload_.entities / kEntitiesToAFighter;
  const std::size_t casts =
      workload_.pulses == Pulses::kCombat ? fighters / 10 / kTickRate / kCombatEffects : 0;
  for (std::size_t effect = 0; effect < EffectCount(workload_.pulses); ++effect) {
    ModifyCommand& cast = input.casts.emplace_back();
    cast.apply_effects = {{fmt::format("e{}", effect), casts > 0 ? 1 + Draw() : 1}};
    if (casts > 0) cast.source = fmt::format("caster {}", static_cast<int>(1'000 * Draw()));
    if (tick_ <= first_casts_.size()) cast.ids = std::move(first_casts_[tick_ - 1][effect]);
    while (tick_ > first_casts_.size() && cast.ids.size() < casts) {
      const auto fighter = static_cast<std::uint64_t>(Draw() * static_cast<double>(fighters));
      cast.ids.push_back(EntityId{1 + fighter * kEntitiesToAFighter});
    }
  }
}

}  // namespace tickwell::bench
