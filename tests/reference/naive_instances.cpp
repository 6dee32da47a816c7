// Stacking, stats and dormancy.
#include <algorithm>
#include <utility>

#include "reference/naive_entity.h"

namespace tickwell::reference {

std::size_t NaiveEntity::IndexOfEffect(const std::string& name) const {
  const auto found = std::ranges::find(world_->effects, name, &EffectConfig::name);
  return static_cast<std::size_t>(found - world_->effects.begin());
}

std::vector<std::size_t> NaiveEntity::PlacesOf(std::size_t effect) const {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    if (instances[i].effect == effect) places.push_back(i);
  }
  return places;
}

// Nothing if the effect has no instance, or all are in front.
std::optional<std::size_t> NaiveEntity::FrontOf(std::size_t effect) const {
  const Stacking stacking = world_->effects[effect].stacking;
  if (stacking != Stacking::kStrongest && stacking != Stacking::kQueue) return std::nullopt;
  std::optional<std::size_t> front;
  for (const std::size_t i : PlacesOf(effect)) {
    if (!front ||
        (stacking == Stacking::kStrongest && instances[i].strength > instances[*front].strength))
      front = i;
  }
  return front;
}

bool NaiveEntity::IsInFront(std::size_t place) const {
  return FrontOf(instances[place].effect).value_or(place) == place;
}

void NaiveEntity::NoteChange(std::size_t effect, NaiveChanges& changes) const {
  for (const ModifierConfig& modifier : world_->effects[effect].modifiers)
    (modifier.ChangesValue() ? changes.written : changes.modified).insert(modifier.target);
  for (const EffectConfig& other : world_->effects) {
    for (const AttributeTest& test : other.conditions) {
      if (test.has_effect + test.lacks_effect != world_->effects[effect].name) continue;
      for (const ModifierConfig& modifier : other.modifiers) {
        if (modifier.ChangesValue()) changes.written.insert(modifier.target);
      }
    }
  }
}

// Returns whether an instance that was there took it in.
bool NaiveEntity::ApplyAgain(const NaiveInstance& instance) {
  const EffectConfig& effect = EffectOf(instance);
  for (const std::size_t i : PlacesOf(instance.effect)) {
    NaiveInstance& held = instances[i];
    if (effect.stacking == Stacking::kMerge) {
      held.source = instance.source;
      held.strength = effect.max_strength
                          ? std::min(held.strength + instance.strength, *effect.max_strength)
                          : std::max(held.strength, instance.strength);
      held.time_left = held.time_left && instance.time_left
                           ? std::max(held.time_left, instance.time_left)
                           : std::nullopt;
      return true;
    }
    if (effect.stacking == Stacking::kPerSource && held.source == instance.source) {
      held.strength = instance.strength;
      held.time_left = instance.time_left;
      return true;
    }
  }
  return false;
}

void NaiveEntity::Apply(NaiveInstance instance, NaiveChanges& changes) {
  const std::size_t index = instance.effect;
  const EffectConfig& effect = EffectOf(instance);
  NoteChange(index, changes);
  if (ApplyAgain(instance)) return;
  instance.strength = std::min(instance.strength, effect.max_strength.value_or(instance.strength));
  const std::vector<std::size_t> before = PlacesOf(index);
  const bool is_full = before.size() == effect.max_instances.value_or(16);
  if (effect.stacking == Stacking::kQueue) {
    if (is_full) return;
    instance.time_left = instance.time_left.value_or(*effect.duration) +
                         (before.empty() ? 0 : *instances[before.back()].time_left);
  }
  const auto weakest =
      std::ranges::min_element(before, {}, [&](auto i) { return instances[i].strength; });
  if (is_full && instance.strength < instances[*weakest].strength) return;

  // Only an instance from another config comes with a progress of its own.
  Micros progress = std::exchange(instance.progress, 0);
  if (const auto front = FrontOf(index))
    progress = std::max(progress, std::exchange(instances[*front].progress, 0));
  if (is_full) {
    progress = std::max(progress, instances[*weakest].progress);
    instances.erase(instances.begin() + static_cast<std::ptrdiff_t>(*weakest));
  }
  instances.insert(std::ranges::upper_bound(instances, index, {}, &NaiveInstance::effect),
                   instance);
  instances[FrontOf(index).value_or(PlacesOf(index).back())].progress = progress;
}

void NaiveEntity::RemoveIf(const std::function<bool(const NaiveInstance&)>& goes,
                           NaiveChanges& changes) {
  while (true) {
    const auto found = std::ranges::find_if(instances, goes);
    if (found == instances.end()) return;
    const auto place = static_cast<std::size_t>(found - instances.begin());
    const NaiveInstance gone = *found;
    const bool was_in_front = IsInFront(place);
    NoteChange(gone.effect, changes);
    instances.erase(found);
    if (const auto front = FrontOf(gone.effect); front && was_in_front)
      instances[*front].progress = gone.progress;
    if (EffectOf(gone).stacking != Stacking::kQueue) continue;
    const Micros own_time = *gone.time_left - (was_in_front ? 0 : *instances[place - 1].time_left);
    for (const std::size_t i : PlacesOf(gone.effect)) {
      if (i >= place) *instances[i].time_left -= own_time;
    }
  }
}

void NaiveEntity::Reduce(const EffectReduction& reduction, NaiveChanges& changes) {
  const std::size_t effect = IndexOfEffect(reduction.name);
  double strength = reduction.strength.value_or(0);
  for (std::uint32_t removed = 0;
       (strength > 0 || removed < reduction.instances) && !PlacesOf(effect).empty(); ++removed) {
    NaiveInstance& oldest = instances[PlacesOf(effect).front()];
    const double left = reduction.instances ? 0 : NaiveSum(oldest.strength, -strength);
    if (left <= 0) {
      strength = -left;
      bool is_first = true;
      RemoveIf(
          [&](const NaiveInstance& one) {
            return one.effect == effect && std::exchange(is_first, false);
          },
          changes);
      continue;
    }
    const auto front = FrontOf(effect);
    oldest.strength = left;
    if (front) std::swap(instances[*front].progress, instances[*FrontOf(effect)].progress);
    return NoteChange(effect, changes);
  }
}

void NaiveEntity::WorkOutStat(const std::string& stat) {
  double scale = 1;
  double bonus = 0;
  double percent = 0;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    for (const ModifierConfig& modifier : EffectOf(instances[i]).modifiers) {
      if (modifier.target != stat || !IsInFront(i)) continue;
      if (!std::ranges::all_of(EffectOf(instances[i]).conditions,
                               [&](const auto& test) { return Holds(test); }))
        continue;
      scale *= modifier.value_scale.value_or(1);
      bonus += modifier.value_bonus.value_or(0) * instances[i].strength;
      percent += modifier.value_percent.value_or(0) * instances[i].strength;
    }
  }
  bases.at(stat) = Clamp(stat, bases.at(stat));
  const double total = NaiveSum(bases.at(stat), bonus);
  const double value = NaiveSum(total, (total * std::max(percent, -100.0)) / 100);
  values.at(stat) = Clamp(stat, scale != 1 ? NaiveTidy(0, value * scale) : value);
}

// By the truths that the instances hold.
void NaiveEntity::DecideWhoIsAwake() {
  for (std::size_t i = 0; i < instances.size(); ++i) {
    NaiveInstance& instance = instances[i];
    const bool is_awake = IsInFront(i) && std::ranges::count(instance.truths, false) == 0;
    if (!is_awake && !EffectOf(instance).keep_progress) instance.progress = 0;
    if (std::exchange(instance.is_awake, is_awake) == is_awake) continue;
    for (const ModifierConfig& modifier : EffectOf(instance).modifiers)
      BeginRuns({modifier.target});
  }
}

}  // namespace tickwell::reference
