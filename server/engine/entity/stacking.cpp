#include "engine/entity/stacking.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/types.h"

namespace tickwell {
namespace {

// One effect's instances on an entity, oldest first.
class Stack {
 public:
  Stack(InstanceList& list, const Effect& effect, Micros now)
      : list_(list), effect_(effect), now_(now) {
    const auto found = std::ranges::equal_range(list.items(), effect.index, {}, Instance::IndexOf);
    first_ = static_cast<std::size_t>(found.begin() - list.items().begin());
    size_ = found.size();
  }

  std::span<Instance> items() const { return list_.items().subspan(first_, size_); }
  bool is_full() const { return size_ == effect_.max_instances; }

  // Adds the instance, and takes out `replaced`, which hands over its progress.
  void Add(Instance added, const Instance* replaced = nullptr) {
    const Instance* handing_over = effect_.HasOneInFront() ? InFront() : replaced;
    const Micros progress = std::max(added.clock(), ProgressOf(handing_over));
    if (replaced != nullptr) Erase(*replaced);
    added.set_clock(progress);
    list_.Insert(first_ + size_++, std::move(added));
    ChooseFront(progress);
  }

  void Remove(const Instance& instance) {
    const Micros progress = ProgressOf(InFront());
    Erase(instance);
    ChooseFront(progress);
  }

  void Weaken(Instance& instance, double strength) {
    const Micros progress = ProgressOf(InFront());
    instance.strength = strength;
    ChooseFront(progress);
  }

 private:
  const Instance* InFront() const {
    const auto found = std::ranges::find_if(items(), [](const auto& of) { return of.is_in_front; });
    return found != items().end() ? &*found : nullptr;
  }

  Micros ProgressOf(const Instance* instance) const {
    return instance != nullptr ? instance->ProgressAt(effect_, now_) : 0;
  }

  void Erase(const Instance& instance) {
    list_.Erase(static_cast<std::size_t>(&instance - list_.items().data()));
    --size_;
  }

  // The progress stays with whichever is in front, so that casting again never cancels a pulse.
  void ChooseFront(Micros progress) {
    if (!effect_.HasOneInFront() || size_ == 0) return;
    const Instance* front = effect_.stacking == Stacking::kQueue
                                ? items().data()
                                : &*std::ranges::max_element(items(), {}, &Instance::strength);
    for (Instance& instance : items()) {
      instance.is_in_front = &instance == front;
      instance.is_awake = false;
      instance.set_clock(instance.is_in_front ? progress : 0);
    }
  }

  InstanceList& list_;
  const Effect& effect_;
  Micros now_;
  std::size_t first_;
  std::size_t size_;
};

void Merge(Stack& stack, Instance applied, const Effect& effect) {
  const std::optional<double> max_strength = effect.max_strength;
  if (stack.items().empty()) {
    applied.strength = std::min(applied.strength, max_strength.value_or(applied.strength));
    stack.Add(std::move(applied));
    return;
  }
  Instance& held = stack.items().front();
  held.source = std::move(applied.source);
  if (max_strength) {
    held.strength = std::min(held.strength + applied.strength, *max_strength);
  } else if (applied.strength > held.strength || effect.is_granted) {
    held.strength = applied.strength;
  }
  held.set_ends_at(std::max(held.ends_at(), applied.ends_at()));
}

// Returns whether that source had an instance.
bool Refresh(const Stack& stack, const Instance& applied) {
  const auto held = std::ranges::find(stack.items(), applied.source, &Instance::source);
  if (held == stack.items().end()) return false;
  held->strength = applied.strength;
  held->set_ends_at(applied.ends_at());
  return true;
}

// A queue reaches no further ahead than a world lasts, which keeps its ends in range.
void Enqueue(Stack& stack, Instance applied, Micros duration, Micros now) {
  if (stack.is_full()) return;
  const Micros start = stack.items().empty() ? now : stack.items().back().ends_at();
  applied.set_ends_at(std::min(start + duration, now + kMaxTime));
  stack.Add(std::move(applied));
}

std::optional<Name> AddOrPushOut(Stack& stack, Instance applied) {
  if (!stack.is_full()) {
    stack.Add(std::move(applied));
    return std::nullopt;
  }
  const Instance& weakest = *std::ranges::min_element(stack.items(), {}, &Instance::strength);
  if (applied.strength < weakest.strength) return std::nullopt;
  Name pushed_out = weakest.source;
  stack.Add(std::move(applied), &weakest);
  return pushed_out;
}

}  // namespace

std::optional<Name> ApplyEffect(InstanceList& list, const EffectToApply& application,
                                const Name& source, Micros now, Micros progress) {
  const auto& [effect, strength, duration] = application;
  Instance applied{.source = source, .strength = strength};
  applied.effect = effect->index & (kMaxEffects - 1);
  applied.set_ends_at(duration ? now + *duration : kNever);
  applied.set_clock(progress);
  Stack stack(list, *effect, now);
  if (effect->stacking == Stacking::kMerge) {
    Merge(stack, std::move(applied), *effect);
  } else if (effect->stacking == Stacking::kQueue) {
    Enqueue(stack, std::move(applied), duration.value_or(*effect->duration), now);
  } else if (effect->stacking != Stacking::kPerSource || !Refresh(stack, applied)) {
    return AddOrPushOut(stack, std::move(applied));
  }
  return std::nullopt;
}

void RemoveInstance(const MutableEntity& entity, std::size_t index) {
  const Instance& leaving = entity.instances()[index];
  const Effect& effect = entity.EffectOf(leaving);
  if (effect.stacking == Stacking::kQueue) {
    const Micros gained = *OwnTimeLeft(entity, index);
    for (Instance& behind : entity.instances().subspan(index + 1)) {
      if (behind.effect == leaving.effect) behind.set_ends_at(behind.ends_at() - gained);
    }
  }
  Stack(*entity.instance_list, effect, entity.updated_at).Remove(leaving);
}

void EffectChanges::Apply(const EffectToApply& application, const Name& source, bool is_reported) {
  const Effect& effect = *application.effect;
  const auto pushed_out =
      ApplyEffect(entity_.ListToGrow(), application, source, entity_.updated_at);
  if (pushed_out) Report(EventType::kEffectEnded, effect, *pushed_out);
  if (is_reported && entity_.archetype.semantics.reports_applications)
    Report(EventType::kEffectApplied, effect, source);
  Note(effect);
}

void EffectChanges::Reduce(EffectToReduce reduction) {
  auto& [effect, strength, instances] = reduction;
  const double tidy_below = entity_.archetype.semantics.tidy_below;
  while ((strength > 0 || instances > 0) && HasEffect(entity_.instances(), effect->index)) {
    Stack stack(*entity_.instance_list, *effect, entity_.updated_at);
    Instance& oldest = stack.items().front();
    const double left = instances > 0 ? 0 : Sum(oldest.strength, -strength, tidy_below);
    if (left > 0) {
      stack.Weaken(oldest, left);
      Note(*effect);
      return;
    }
    strength = -left;
    instances -= std::min<std::size_t>(instances, 1);
    Remove(static_cast<std::size_t>(&oldest - entity_.instances().data()));
  }
}

void EffectChanges::Remove(std::size_t index) {
  const Instance& instance = entity_.instances()[index];
  const Effect& effect = entity_.EffectOf(instance);
  // An instance does not know which aura gave it, and a whole world's dawn must raise no events.
  if (!effect.is_granted_to_all) Report(EventType::kEffectEnded, effect, instance.source);
  Note(effect);
  RemoveInstance(entity_, index);
}

InstanceList StartingInstances(const Archetype& archetype, Micros now) {
  InstanceList list;
  for (const EffectIndex index : archetype.starting_effects)
    ApplyEffect(list, {&archetype.effects[index], 1, archetype.effects[index].duration}, {}, now);
  return list;
}

std::optional<Micros> OwnTimeLeft(const MutableEntity& entity, std::size_t index) {
  const Instance& instance = entity.instances()[index];
  if (instance.ends_at() == kNever) return std::nullopt;
  const bool waits =
      entity.EffectOf(instance).stacking == Stacking::kQueue && !instance.is_in_front;
  return instance.ends_at() - (waits ? entity.instances()[index - 1].ends_at() : entity.updated_at);
}

}  // namespace tickwell
