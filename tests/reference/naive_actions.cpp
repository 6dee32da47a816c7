// What one entity does by itself, and what auras do to it.
#include <algorithm>
#include <span>
#include <tuple>

#include "reference/naive_entity.h"

namespace tickwell::reference {
namespace {

std::uint64_t SplitMix64(std::uint64_t state, std::uint64_t output) {
  state += (output + 1) * 0x9e3779b97f4a7c15;
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return state ^ (state >> 31);
}

}  // namespace

bool IsGranted(const WorldConfig& world, const std::string& effect) {
  return std::ranges::any_of(world.effects, [&](const EffectConfig& one) {
    return one.aura && one.aura->effect == effect;
  });
}

bool HasAuras(const WorldConfig& world) {
  return std::ranges::any_of(world.effects,
                             [](const EffectConfig& one) { return one.aura.has_value(); });
}

bool CanRoll(const WorldConfig& world, const EntityConfig& config) {
  const auto any_rolls = [](const std::vector<ActionConfig>& actions) {
    return std::ranges::any_of(actions,
                               [](const ActionConfig& one) { return one.chance.has_value(); });
  };
  return std::ranges::any_of(
             world.effects,
             [&](const auto& of) { return any_rolls(of.on_pulse) || any_rolls(of.on_end); }) ||
         std::ranges::any_of(config.thresholds, [&](const auto& of) {
           return any_rolls(of.on_enter) || any_rolls(of.on_exit);
         });
}

bool HasActions(const ThresholdConfig& threshold) {
  return !threshold.on_enter.empty() || !threshold.on_exit.empty();
}

bool NaiveEntity::LeadsToAura(const std::vector<ActionConfig>& actions,
                              std::set<std::string>& seen) const {
  return std::ranges::any_of(actions, [&](const ActionConfig& action) {
    return std::ranges::any_of(action.apply_effects, [&](const EffectApplication& applied) {
      return LeadsToAura(world_->effects[IndexOfEffect(applied.name)], seen);
    });
  });
}

bool NaiveEntity::LeadsToAura(const EffectConfig& effect, std::set<std::string>& seen) const {
  return seen.insert(effect.name).second &&
         (effect.aura || LeadsToAura(effect.on_pulse, seen) || LeadsToAura(effect.on_end, seen));
}

bool NaiveEntity::IsPrompt() const {
  std::set<std::string> seen;
  return route ||
         std::ranges::any_of(instances,
                             [&](const auto& one) { return LeadsToAura(EffectOf(one), seen); }) ||
         std::ranges::any_of(config->thresholds, [&](const ThresholdConfig& threshold) {
           return LeadsToAura(threshold.on_enter, seen) || LeadsToAura(threshold.on_exit, seen);
         });
}

NaiveGrants NaiveEntity::Grants() const {
  NaiveGrants grants;
  for (const NaiveInstance& instance : instances) {
    if (IsGranted(*world_, EffectOf(instance).name))
      grants[instance.effect] = {instance.strength, instance.source};
  }
  return grants;
}

void NaiveEntity::WriteGrants(const NaiveGrants& grants, Micros now,
                              std::vector<NaiveEvent>& events) {
  const NaiveGrants held = Grants();
  NaiveChanges changes;
  RemoveIf(
      [&](const auto& one) { return held.contains(one.effect) && !grants.contains(one.effect); },
      changes);
  for (const auto& [effect, grant] : grants) {
    if (!held.contains(effect)) {
      Apply({effect, grant.second, grant.first}, changes);
    } else if (held.at(effect) != grant) {
      NaiveInstance& instance = instances[PlacesOf(effect).front()];
      std::tie(instance.strength, instance.source) = grant;
      NoteChange(effect, changes);
    }
  }
  FinishWrite(changes, {.time = now}, events);
  RunActions(now, events);
}

void NaiveEntity::SortEvents(std::vector<NaiveEvent>& events, std::size_t first) const {
  std::ranges::stable_sort(std::span(events).subspan(first), {}, [&](const NaiveEvent& event) {
    return std::tuple(
        event.time, !event.threshold.empty(),
        std::ranges::find(config->thresholds, event.threshold, &ThresholdConfig::name));
  });
}

void NaiveEntity::Queue(const std::vector<ActionConfig>& actions, NaiveAction pattern) {
  for (const ActionConfig& action : actions) {
    pattern.action = &action;
    queue_.push_back(pattern);
  }
}

void NaiveEntity::QueueFor(const NaiveEvent& flip) {
  const auto threshold =
      std::ranges::find(config->thresholds, flip.threshold, &ThresholdConfig::name);
  Queue(flip.entered ? threshold->on_enter : threshold->on_exit,
        {nullptr, 1, flip.cause_effect, flip.cause_source});
}

void NaiveEntity::QueueEnds() {
  for (const NaiveInstance& instance : instances) {
    if (instance.time_left != 0) continue;
    Queue(EffectOf(instance).on_end,
          {nullptr, instance.strength, EffectOf(instance).name, instance.source});
  }
}

void NaiveEntity::RunActions(Micros now, std::vector<NaiveEvent>& events) {
  const std::size_t most = queue_.size() + 256;
  for (std::size_t turn = 0; turn < std::min(queue_.size(), most); ++turn) {
    const NaiveAction queued = queue_[turn];
    const ActionConfig& action = *queued.action;
    if (is_despawned ||
        !std::ranges::all_of(action.require, [&](const auto& test) { return Holds(test); }))
      continue;
    if (action.chance && Roll() >= *action.chance) continue;
    RunAction(queued, now, events);
    if (action.repeat) queue_.push_back(queued);
  }
  queue_.clear();
}

void NaiveEntity::RunAction(const NaiveAction& queued, Micros now,
                            std::vector<NaiveEvent>& events) {
  const ActionConfig& action = *queued.action;
  NaiveChanges changes;
  for (const auto& [attribute, amount, of] : action.set)
    changes.sets.emplace_back(
        attribute, of.empty() ? amount : NaiveTidy(values.at(of), amount * values.at(of)));
  for (const auto& [attribute, amount, of] : action.add)
    changes.adds.emplace_back(attribute,
                              (amount * queued.strength) * (of.empty() ? 1 : values.at(of)));
  RemoveIf(
      [&](const auto& one) {
        return std::ranges::count(action.remove_effects, EffectOf(one).name) > 0;
      },
      changes);
  for (const auto& [name, strength, duration] : action.apply_effects) {
    const std::size_t effect = IndexOfEffect(name);
    Apply({effect, queued.cause_source, strength,
           duration ? duration : world_->effects[effect].duration},
          changes);
  }
  FinishWrite(
      changes,
      {.time = now, .cause_effect = queued.cause_effect, .cause_source = queued.cause_source},
      events);
}

double NaiveEntity::Roll() {
  return std::ldexp(
      static_cast<double>(SplitMix64(SplitMix64(world_->seed, ToNumber(id)), rolls++) >> 11), -53);
}

}  // namespace tickwell::reference
