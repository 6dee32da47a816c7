// What time does to one entity.
#include <algorithm>
#include <tuple>
#include <utility>

#include "reference/naive_entity.h"

namespace tickwell::reference {

std::size_t NaiveEntity::Update(Micros time, std::vector<NaiveEvent>& events, bool only_cuts) {
  std::vector<NaiveEvent> raised;
  std::size_t parts = 0;
  Micros cuts = 0;
  Micros counted_from = updated_at;
  while (updated_at < time && !is_despawned && (!only_cuts || IsPrompt())) {
    const Micros next = std::min(NextPulseOrEnd(), Arrival(time));
    const Micros end = std::min(time, next);
    std::optional<Micros> cut;
    for (const AttributeTest& test : TestsThatCut()) {
      if (const auto flip = FirstFlip(test, cut.value_or(end))) cut = flip;
    }
    if (cut && cuts >= 1'000 + (updated_at - counted_from) / 1'000)
      cut = std::max(*cut, updated_at + 1'000);
    if (only_cuts && std::min(cut.value_or(kNever), next) > time) break;
    if (cut && *cut <= end) ++cuts;
    ++parts;
    if (UpdateInOnePart(std::min(cut.value_or(end), end), raised))
      std::tie(cuts, counted_from) = std::pair(0, updated_at);
    RunActions(updated_at, raised);
  }
  SortEvents(raised, 0);
  events.insert(events.end(), raised.begin(), raised.end());
  return parts;
}

// Returns the target's new value.
double NaiveEntity::ApplyRule(std::size_t rule, double rate, Micros delta, NaiveRun& run) const {
  const RuleConfig& authored = (*rules)[rule];
  const Micros total = run.remainder + delta;
  run.remainder = authored.tick_interval > 0 ? total % authored.tick_interval : 0;
  const Micros work = total - run.remainder;
  if (work == 0) return values.at(authored.target);
  if (IsChained(rule)) run = {.start = values.at(authored.target), .remainder = run.remainder};
  run.applied += work;
  const double units = static_cast<double>(run.applied) / static_cast<double>(authored.per);
  return Clamp(authored.target,
               IsChained(rule) ? run.start + rate * units : NaiveSum(run.start, rate * units));
}

void NaiveEntity::ApplyRules(Micros time) {
  const Micros delta = time - std::exchange(updated_at, time);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!runs[i].rests && !IsSuspended(i))
      values[(*rules)[i].target] = ApplyRule(i, Rate(i), delta, runs[i]);
  }
}

// Nothing for a test of what is no unchained rule's target, or one that does not flip by `until`.
std::optional<Micros> NaiveEntity::FirstFlip(const AttributeTest& test, Micros until) const {
  const std::optional<std::size_t> rule = UnchainedRuleFor(test.attribute);
  if (!rule) return std::nullopt;
  const double rate = Rate(*rule);
  const bool holds = Holds(test);
  const Comparison comparison{test.test->relation, LimitOf(test)};
  const auto has_flipped_at = [&](Micros time) {
    NaiveRun trial = runs[*rule];
    return comparison.HoldsFor(ApplyRule(*rule, rate, time - updated_at, trial)) != holds;
  };
  if (!has_flipped_at(until)) return std::nullopt;
  for (Micros unchanged = updated_at; until - unchanged > 1;) {
    const Micros middle = unchanged + (until - unchanged) / 2;
    (has_flipped_at(middle) ? until : unchanged) = middle;
  }
  return until;
}

std::vector<AttributeTest> NaiveEntity::TestsThatCut() const {
  std::vector<AttributeTest> tests;
  for (const ThresholdConfig& threshold : config->thresholds) {
    if (!threshold.modifiers.empty() || threshold.despawn || HasActions(threshold))
      tests.push_back(TestOf(threshold));
  }
  for (const NaiveInstance& instance : instances) {
    const std::vector<AttributeTest>& conditions = EffectOf(instance).conditions;
    tests.insert(tests.end(), conditions.begin(), conditions.end());
  }
  return tests;
}

Micros NaiveEntity::NextPulseOrEnd() const {
  Micros next = kNever;
  for (const NaiveInstance& instance : instances) {
    if (instance.time_left) next = std::min(next, updated_at + *instance.time_left);
    if (const auto every = EffectOf(instance).every; every && instance.is_awake)
      next = std::min(next, updated_at + *every - instance.progress);
  }
  return next;
}

bool NaiveEntity::UpdateInOnePart(Micros time, std::vector<NaiveEvent>& events) {
  const NaiveEntity before = *this;
  if (route) route->walked += time - updated_at;
  ApplyRules(time);
  ArriveIfThere(events);
  const auto has_ended = [](const NaiveInstance& instance) { return instance.time_left == 0; };
  std::vector<std::size_t> due;
  bool ends_a_stat = false;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    NaiveInstance& instance = instances[i];
    const EffectConfig& effect = EffectOf(instance);
    if (instance.time_left) *instance.time_left -= time - before.updated_at;
    if (instance.is_awake && effect.every) instance.progress += time - before.updated_at;
    if (instance.progress == effect.every) due.push_back(i);
    NaiveChanges of_end;
    if (has_ended(instance)) NoteChange(instance.effect, of_end);
    if (!of_end.written.empty()) ends_a_stat = true;
  }

  NaiveChanges changes;
  if (due.empty() && !ends_a_stat) {
    QueueEnds();
    RemoveIf(has_ended, changes);
    BeginRuns(changes.modified);
    for (NaiveInstance& instance : instances) {
      const std::vector<AttributeTest>& tests = EffectOf(instance).conditions;
      for (std::size_t i = 0; i < tests.size(); ++i) {
        if (!tests[i].test) instance.truths[i] = Holds(tests[i]);
      }
    }
    DecideWhoIsAwake();
    CheckAfterRules(before, events);
    return false;
  }
  CheckAfterRules(before, events);
  MakePulses(due, events);
  if (!is_despawned && std::ranges::any_of(instances, has_ended)) {
    QueueEnds();
    RemoveIf(has_ended, changes);
    FinishWrite(changes, {.time = time}, events);
  }
  return !due.empty();
}

void NaiveEntity::CheckAfterRules(const NaiveEntity& before, std::vector<NaiveEvent>& events) {
  std::vector<double> rates;
  rates.reserve(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) rates.push_back(ModifiedRate(i));

  std::set<std::string> tested;
  for (const std::size_t i : Check(tested)) {
    const ThresholdConfig& threshold = config->thresholds[i];
    const double value = values.at(threshold.attribute);
    const Micros flip = before.FirstFlip(TestOf(threshold), updated_at).value_or(updated_at);
    NaiveEvent& event = events.emplace_back(NaiveEvent{id, threshold.name, truths[i], value, flip});
    const double movement = value - before.values.at(threshold.attribute);
    if (const NaiveInstance* cause = before.HardestPush(threshold.attribute, movement))
      std::tie(event.cause_effect, event.cause_source) =
          std::tie(EffectOf(*cause).name, cause->source);
    QueueFor(event);
  }
  for (const std::string& attribute : tested) {
    const auto rule = UnchainedRuleFor(attribute);
    if (rule && (*rules)[*rule].tick_interval == 0 && rates[*rule] * ModifiedRate(*rule) < 0)
      runs[*rule].rests = true;
  }
}

const NaiveInstance* NaiveEntity::HardestPush(const std::string& attribute, double movement) const {
  const NaiveInstance* hardest = nullptr;
  double most = 0;
  for (const NaiveInstance& instance : instances) {
    for (const ModifierConfig& modifier : EffectOf(instance).modifiers) {
      const double push = modifier.rate_bonus * instance.strength * (movement > 0 ? 1 : -1);
      if (instance.is_awake && modifier.target == attribute && push > most)
        std::tie(hardest, most) = std::pair(&instance, push);
    }
  }
  return hardest;
}

void NaiveEntity::MakePulses(const std::vector<std::size_t>& due, std::vector<NaiveEvent>& events) {
  const std::vector<NaiveInstance> after_rules = instances;
  for (const std::size_t place : due) {
    const std::vector<AttributeTest>& tests = EffectOf(instances[place]).conditions;
    bool is_left_out = is_despawned;
    for (std::size_t i = 0; i < tests.size(); ++i)
      is_left_out = is_left_out || (after_rules[place].truths[i] && !Holds(tests[i]));
    instances[place].progress = 0;
    if (!is_left_out) Pulse(instances[place], events);
  }
}

void NaiveEntity::Pulse(const NaiveInstance& instance, std::vector<NaiveEvent>& events) {
  Queue(EffectOf(instance).on_pulse,
        {nullptr, instance.strength, EffectOf(instance).name, instance.source});
  NaiveChanges changes;
  for (const auto& [attribute, amount, of] : EffectOf(instance).add)
    changes.adds.emplace_back(attribute,
                              (amount * instance.strength) * (of.empty() ? 1 : values.at(of)));
  FinishWrite(changes,
              {.time = updated_at,
               .cause_effect = EffectOf(instance).name,
               .cause_source = instance.source},
              events);
}

}  // namespace tickwell::reference
