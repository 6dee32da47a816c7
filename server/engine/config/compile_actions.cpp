// The actions of effects and thresholds, and the warnings about them.
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/config/compile.h"
#include "engine/entity/entity_view.h"
#include "engine/entity/restart.h"
#include "engine/plans/request_checks.h"
#include "engine/types.h"

namespace tickwell {
namespace {

// An effect that renews itself any faster would keep an update busy for ever.
void CheckDurations(std::span<const EffectToApply> applications, const FieldPath& path,
                    Problems& problems) {
  for (std::size_t i = 0; i < applications.size(); ++i) {
    const Micros duration = applications[i].duration.value_or(kNever);
    if (duration <= 0 || duration >= kShortestPeriod) continue;
    AddError(
        problems, path[i],
        "{} would last {}s, but an effect that an action applies lasts at least 1ms; give it a "
        "longer `duration`",
        Quoted(applications[i].effect->name), static_cast<double>(duration) / kSecond);
  }
}

Action CompileAction(const ActionConfig& config, const CompiledConfig& compiled,
                     const FieldPath& path, Problems& problems) {
  if (config.chance && !Bounds{0, 1}.Contain(*config.chance)) {
    AddError(problems, path / "chance", "{} is out of range; use 0 to 1, such as 0.25 for 25%",
             *config.chance);
  }
  if (config.repeat && config.require.empty())
    AddError(problems, path / "repeat",
             "nothing would end it; add a `require` that its write makes fail");
  const AttributeCatalog& attributes = compiled.attributes;
  SlotSet named;
  Action action{.requirements = ResolveTests(compiled, config.require, path / "require", problems),
                .chance = config.chance,
                .set = CompileAmounts(config.set, attributes, path / "set", named, problems),
                .add = CompileAmounts(config.add, attributes, path / "add", named, problems),
                .written = attributes.Written(named),
                .remove_effects = ResolveEffects(compiled, config.remove_effects,
                                                 path / "remove_effects", problems),
                .apply_effects = ResolveApplications(compiled, config.apply_effects,
                                                     path / "apply_effects", problems),
                .repeats = config.repeat};
  CheckDurations(action.apply_effects, path / "apply_effects", problems);
  return action;
}

// Plays a threshold's own actions and its rule on its attribute, from the limit on, to see whether
// it goes on flipping. It goes by initial values, and leaves out the actions that may be skipped.
class ChatterTrial {
 public:
  ChatterTrial(const Archetype& archetype, const Threshold& threshold)
      : archetype_(archetype), threshold_(threshold), test_(threshold.test) {
    test_.limit *= FactorOf(threshold.of);
    if (const Rule* rule = archetype.RunFor(threshold.attribute))
      rate_ = BaseRate(*rule, rule->rate_attribute ? FactorOf(rule->rate_attribute) : 0) /
              rule->SecondsPerUnit();
  }

  bool Chatters() {
    constexpr int kFlips = 6;
    value_ = test_.limit;
    Cross(/*holds=*/true);
    for (int flip = 0; flip < kFlips; ++flip) {
      const bool holds = flip % 2 == 0;
      for (const Action& action : holds ? threshold_.on_enter : threshold_.on_exit) Play(action);
      if (test_.HoldsFor(value_) != holds) continue;
      if (test_.HoldsFor(value_ + Rate() * kShortestPeriod / kSecond) == holds) return false;
      Cross(!holds);
    }
    return true;
  }

 private:
  double FactorOf(std::optional<Slot> slot) const { return slot ? archetype_.initial[*slot] : 1; }

  // Puts the value just on that side of the limit.
  void Cross(bool holds) {
    const double side = holds == test_.HoldsAbove() ? kInfinity : -kInfinity;
    value_ = test_.HoldsFor(test_.limit) == holds ? test_.limit : std::nextafter(test_.limit, side);
  }

  void Play(const Action& action) {
    if (action.chance || !action.requirements.empty()) return;
    for (const Amount& set : action.set) {
      if (set.attribute == threshold_.attribute) value_ = set.amount * FactorOf(set.of);
    }
    for (const Amount& add : action.add) {
      if (add.attribute == threshold_.attribute) value_ += add.amount * FactorOf(add.of);
    }
    for (const EffectIndex effect : action.remove_effects) strengths_.erase(effect);
    for (const EffectToApply& applied : action.apply_effects)
      strengths_[applied.effect->index] = applied.strength;
  }

  double Rate() const {
    if (archetype_.RunFor(threshold_.attribute) == nullptr) return 0;
    Modification total;
    for (const auto& [effect, strength] : strengths_)
      total.Add(archetype_.effects[effect].modifiers, threshold_.attribute, strength);
    return total.suspends ? 0 : total.Of(rate_);
  }

  const Archetype& archetype_;
  const Threshold& threshold_;
  Comparison test_;
  double rate_ = 0;  // Per second.
  double value_ = 0;
  std::map<EffectIndex, double> strengths_;
};

}  // namespace

std::vector<Amount> CompileAmounts(const std::vector<PulseAmountConfig>& configs,
                                   const AttributeCatalog& attributes, const FieldPath& path,
                                   SlotSet& named, Problems& problems) {
  std::vector<Amount> amounts;
  if (!CheckCount(problems, path, configs.size(), kMaxAttributes)) return amounts;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [attribute, amount, of] = configs[i];
    CheckNumber(problems, path[i] / "amount", amount);
    const auto slot = attributes.Find(attribute, path[i] / "attribute", problems);
    const auto factor = of.empty() ? std::nullopt : attributes.Find(of, path[i] / "of", problems);
    if (!slot) continue;
    named.set(*slot);
    amounts.push_back({*slot, attributes.ColumnToWrite(*slot), amount, factor});
  }
  return amounts;
}

std::vector<Action> CompileActions(const std::vector<ActionConfig>& configs,
                                   const CompiledConfig& compiled, const FieldPath& path,
                                   Problems& problems) {
  std::vector<Action> actions;
  if (!CheckCount(problems, path, configs.size(), kMaxActions)) return actions;
  for (std::size_t i = 0; i < configs.size() && !problems.IsHopeless(); ++i)
    actions.push_back(CompileAction(configs[i], compiled, path[i], problems));
  return actions;
}

void WarnOfCostlyActions(const CompiledConfig& compiled, Problems& problems) {
  for (const Archetype& archetype : compiled.archetypes) {
    for (std::size_t i = 0; i < archetype.thresholds.size() && !problems.IsFull(); ++i) {
      const Threshold& threshold = archetype.thresholds[i];
      if (!threshold.HasActions()) continue;
      const FieldPath path = (FieldPath("entity_configs")[archetype.index] / "thresholds")[i] /
                             (threshold.on_enter.empty() ? "on_exit" : "on_enter");
      if (ChatterTrial(archetype, threshold).Chatters()) {
        AddWarning(problems, path,
                   "in {}, the actions of {} undo its flip and it flips again at once, so it "
                   "chatters into the cut limit and is not exact; leave a gap between two "
                   "thresholds, or give the action a `require`",
                   Quoted(archetype.name), Quoted(threshold.name));
      }
      if (threshold.LeadsToAura()) {
        AddWarning(problems, path,
                   "the actions of {} lead to an aura, so every {} is prompt: its pulses and cuts "
                   "are made at once, whatever its tier; if that is too costly, apply the effect "
                   "from a granted effect's `on_pulse` instead",
                   Quoted(threshold.name), Quoted(archetype.name));
      }
    }
  }
}

}  // namespace tickwell
