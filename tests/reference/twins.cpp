#include "reference/twins.h"

#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "engine/world/world_impl.h"
#include "reference/naive_hash.h"
#include "reference/naive_lod.h"

namespace tickwell::reference {
namespace {

std::uint64_t Bits(double value) { return std::bit_cast<std::uint64_t>(value); }

void CompareEvents(std::vector<Event> events, const std::vector<NaiveEvent>& expected) {
  // The model keeps every event of an update, however many there are.
  RC_PRE(std::ranges::none_of(events, &Event::is_folded));
  for (Event& event : events) {
    if (event.type == EventType::kArrived) event.value = event.position[0];
  }
  std::erase_if(events, [](const Event& event) {
    return event.type != EventType::kThreshold && event.type != EventType::kArrived;
  });
  RC_ASSERT(events.size() == expected.size());
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Event& a = events[i];
    const NaiveEvent& b = expected[i];
    RC_ASSERT(
        std::tuple(ToNumber(a.id), a.threshold.text(), a.entered, Bits(a.value), a.time, a.tick) ==
        std::tuple(ToNumber(b.id), b.threshold, b.entered, Bits(b.value), b.time, b.tick));
    RC_ASSERT(a.cause_effect.text() == b.cause_effect);
    RC_ASSERT(a.cause_source.text() == b.cause_source);
  }
}

struct ApplyToBoth {
  TestWorld& engine;
  NaiveWorld& naive;

  void operator()(const StepCommand& step) {
    CompareEvents(Must(Step(engine, {step.delta, step.frames, /*with_all_events=*/true})),
                  naive.Step(step));
  }
  void operator()(const WalkCommand& walk) {
    Must(Walk(engine, walk));
    CompareEvents(engine.events(), naive.Walk(walk));
  }
  void operator()(const ModifyCommand& modify) {
    const auto result = Modify(engine, modify);
    const auto expected = naive.Modify(modify);
    RC_ASSERT(result.ok() == expected.has_value());
    if (expected) CompareEvents(result->events, *expected);
  }
  void operator()(const SpawnCommand& spawn) {
    const bool is_accepted = naive.Spawn(spawn).has_value();
    RC_ASSERT(Spawn(engine, spawn).ok() == is_accepted);
  }
  void operator()(const DespawnCommand& despawn) {
    Must(Despawn(engine, despawn));
    naive.Despawn(despawn);
  }
  void operator()(const MoveCommand& move) {
    Must(Move(engine, move));
    naive.Move(move);
  }
  void operator()(const PinLodCommand& pin) {
    Must(PinLod(engine, pin));
    naive.PinLod(pin);
  }
  void operator()(const UpdateViewersCommand& update) {
    Must(UpdateViewers(engine, update));
    naive.UpdateViewers(update);
  }
};

template <typename T>
bool Allows(const std::vector<T>& filter, const T& value) {
  return filter.empty() || std::ranges::count(filter, value) > 0;
}

bool Matches(const QuerySpec& spec, const NaiveEntity& entity, Micros now) {
  return Allows(spec.ids, entity.id) && Allows(spec.entity_configs, entity.config->name) &&
         Allows(spec.tiers, entity.tier) &&
         (!spec.near || SquaredDistance(entity.PositionAt(now), spec.near->center) <=
                            spec.near->radius * spec.near->radius) &&
         std::ranges::all_of(spec.where,
                             [&](const AttributeTest& test) { return entity.Holds(test); });
}

void CompareStates(const EntityInfo& entity, const NaiveEntity& expected) {
  RC_ASSERT(entity.effects.size() == expected.instances.size());
  for (std::size_t i = 0; i < entity.effects.size(); ++i) {
    const auto& [effect, strength, time_left, source, dormant, progress] = entity.effects[i];
    const NaiveInstance& naive = expected.instances[i];
    RC_ASSERT(std::tuple(effect.text(), strength, time_left.value_or(-1), source.text(), dormant,
                         progress.value_or(0)) ==
              std::tuple(expected.EffectOf(naive).name, naive.strength,
                         naive.time_left.value_or(-1), naive.source, !naive.is_awake,
                         naive.progress));
  }
  for (std::size_t i = 0; i < entity.thresholds.size(); ++i)
    RC_ASSERT(entity.thresholds[i].holds == expected.truths[i]);
}

void CompareSummary(const Summary& summary, const std::vector<double>& values) {
  RC_ASSERT(summary.count == values.size());
  if (values.empty()) return;
  long double sum = 0;
  for (const double value : values) sum += value;
  const auto [slot, min, max, mean] = summary.attributes.front();
  RC_ASSERT(min == std::ranges::min(values));
  RC_ASSERT(max == std::ranges::max(values));
  RC_ASSERT(std::abs(mean - static_cast<double>(sum / values.size())) <=
            1e-13 * std::max(-min, max));
}

// The values are those of the query's first attribute.
void CompareOrder(const World& world, const QuerySpec& spec, std::size_t page_size,
                  const std::vector<EntityId>& ids, const std::vector<double>& values) {
  const bool descending = Pick(0, 2) == 0;
  std::set<std::pair<double, EntityId>> ranked;
  for (std::size_t i = 0; i < ids.size(); ++i)
    ranked.emplace(descending ? -values[i] : values[i], ids[i]);
  std::vector<EntityId> expected;
  for (const auto& [key, id] : ranked) {
    if (expected.size() < page_size) expected.push_back(id);
  }
  const Page page = Must(Query(
      world, spec, {.size = page_size, .order_by = Order{spec.attributes->front(), descending}}));
  RC_ASSERT(page.ids == expected);
  RC_ASSERT(page.has_more == (ids.size() > page_size));
}

}  // namespace

Twins::Twins(const WorldConfig& config, WorldOptions options)
    : engine_(config, std::move(options)), naive_(config) {}

void Twins::Apply(const Command& command) { std::visit(ApplyToBoth{engine_, naive_}, command); }

void Twins::ApplyAndRollBack(const WorldConfig& config) {
  const NaiveWorld before = naive_;
  const std::uint64_t hash = StateHash(engine_);
  {
    const Transaction transaction(engine_);
    for (int i = 0; i < 5; ++i) {
      const Command command = RandomCommand(config, naive_);
      if (!std::holds_alternative<StepCommand>(command)) Apply(command);
    }
  }
  naive_ = before;
  RC_ASSERT(StateHash(engine_) == hash);
}

bool Twins::UpdateConfig(const WorldConfig& config) {
  Problems problems;
  const auto losses = tickwell::UpdateConfig(engine_, config, problems, {.accept_loss = true});
  const auto expected = naive_.UpdateConfig(config);
  RC_ASSERT(losses.ok() == expected.has_value());
  if (!expected) return false;
  CompareEvents(engine_.events(), *expected);
  return true;
}

void Twins::SaveAndRestore(const WorldConfig& config, WorldOptions options) {
  engine_ = TestWorld(Must(SavedWorld(engine_).Restore(config, std::move(options))));
}

void Twins::CompareHashes() { RC_ASSERT(StateHash(engine_) == NaiveHash(naive_)); }

void Twins::CompareTiers() const {
  RC_ASSERT(std::ranges::all_of(naive_.entities(), [&](const auto& entry) {
    return engine_.impl().entities[entry.first].cohort.tier == entry.second.tier;
  }));
}

void Twins::CompareEntities(bool projected) const {
  RC_ASSERT(engine_.entity_count() == naive_.entities().size());
  for (const auto& [id, stored] : naive_.entities()) {
    const NaiveEntity expected = projected ? naive_.Projected(stored) : stored;
    const EntityInfo entity = engine_.Get(id, projected);
    RC_ASSERT(IndexOf(entity.tier) == IndexOf(expected.tier));
    RC_ASSERT(entity.pending == naive_.time() - expected.updated_at);
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      RC_ASSERT(Bits(entity.position[axis]) == Bits(stored.PositionAt(naive_.time())[axis]));
    RC_ASSERT(entity.route.has_value() == stored.route.has_value());
    for (Slot slot = 0; slot < entity.attributes.size(); ++slot) {
      RC_ASSERT(Bits(entity.attributes[slot]) ==
                Bits(expected.values.at(engine_.attribute_names()[slot])));
    }
    RC_ASSERT(entity.rules.size() == expected.runs.size());
    for (std::size_t i = 0; i < entity.rules.size(); ++i) {
      RC_ASSERT(entity.rules[i].remainder == expected.runs[i].remainder);
      RC_ASSERT(entity.rules[i].rate ==
                (IsFrozen(expected)
                     ? 0
                     : expected.Rate(i) / (static_cast<double>((*expected.rules)[i].per) / 1e6)));
    }
    RC_ASSERT(entity.base_attributes.size() == expected.bases.size());
    for (const auto& [slot, base] : entity.base_attributes)
      RC_ASSERT(Bits(base) == Bits(expected.bases.at(engine_.attribute_names()[slot])));
    CompareStates(entity, expected);
  }
}

void Twins::CompareQuery(const QuerySpec& spec, std::size_t page_size) {
  std::vector<EntityId> expected_ids;
  std::vector<double> expected_values;
  for (const auto& [id, stored] : naive_.entities()) {
    const NaiveEntity entity = spec.projected ? naive_.Projected(stored) : stored;
    if (!Matches(spec, entity, naive_.time())) continue;
    expected_ids.push_back(id);
    expected_values.push_back(entity.values.at(spec.attributes->front()));
  }

  std::vector<EntityId> ids;
  std::vector<double> values;
  for (bool has_more = true; has_more;) {
    const Page page = Must(
        Query(engine_, spec, {.after = ids.empty() ? EntityId() : ids.back(), .size = page_size}));
    RC_ASSERT(page.ids.size() == std::min(page_size, expected_ids.size() - ids.size()));
    std::ranges::copy(page.ids, std::back_inserter(ids));
    std::ranges::copy(page.columns.front().values, std::back_inserter(values));
    has_more = page.has_more;
    RC_ASSERT(has_more == (ids.size() < expected_ids.size()));
  }
  RC_ASSERT(ids == expected_ids);
  RC_ASSERT(values == expected_values);
  CompareSummary(Must(Summarize(engine_, spec)), expected_values);
  RC_ASSERT(Must(Select(engine_, spec)) == expected_ids);
  CompareOrder(engine_, spec, page_size, expected_ids, expected_values);
}

}  // namespace tickwell::reference
