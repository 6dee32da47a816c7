
#include <gtest/gtest.h>

#include <map>
#include <tuple>
#include <vector>

#include "engine/hosting.h"
#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"
#include "support/status_matchers.h"

namespace tickwell::reference {
namespace {

struct Future final : ForecastSink {
  using Happening = std::tuple<EventType, Micros, std::uint64_t, std::string, std::string, double>;

  static Happening Of(const Event& event) {
    return {event.type, event.time, event.tick, event.threshold.text(), event.cause_effect.text(),
            event.value};
  }

  void BeginEntity(EntityId id, const Name& /*key*/) override { current = id; }
  void AddEvents(std::span<const Event> some) override {
    for (const Event& event : some) events[current].push_back(Of(event));
  }
  void EndEntity(const std::vector<ValueColumn>& all) override { columns[current] = all; }
  void AddPositions(const PositionColumns& all) override { positions[current] = all; }

  EntityId current{};
  std::map<EntityId, PositionColumns> positions;
  std::map<EntityId, std::vector<Happening>> events;
  std::map<EntityId, std::vector<ValueColumn>> columns;
};

TEST(ForecastTest, ChangesNothingAndIsWhatSteppingThenGives) {
  CheckProperty([] {
    const StepCommand steps{PickOne<std::optional<Micros>>({std::nullopt, 0, 700'000, 9'000'000}),
                            6};
    // A long step of a forecast samples chained rules more often than a frame does.
    WorldConfig config =
        RandomConfig(steps.delta > 0 ? Chaining::kNone : Chaining::kAllowed, Auras::kNone);
    for (EntityConfig& entity : config.entity_configs) entity.simulation_lod.reset();
    Twins twins(config, {});
    for (int i = 0; i < 12; ++i)
      twins.Apply(i < 2 ? RandomSpawn(config, 10) : RandomCommand(config, twins.naive()));
    TestWorld& world = twins.engine();
    const std::vector<EntityId> ids = Must(Query(world, {})).ids;
    const std::uint64_t hash = StateHash(world);
    Future future;
    Must(Forecast(world, {.ids = ids, .steps = steps}, future));
    world.impl().entities.hash().Drop();
    RC_ASSERT(StateHash(world) == hash);

    std::map<EntityId, std::vector<Future::Happening>> events;
    for (std::uint32_t step = 0; step < steps.frames; ++step) {
      Must(RunFrame(world, steps.delta));
      for (const Event& event : world.events()) events[event.id].push_back(Future::Of(event));
      for (const EntityId id : ids) {
        if (!world.impl().entities.Contains(id)) continue;
        if (world.impl().entities[id].archetype().movement)
          RC_ASSERT(future.positions.at(id)[1].at(step) == world.Get(id).position[1]);
        for (const auto& [slot, values] : future.columns.at(id))
          RC_ASSERT(values.at(step) == Must(world.ReadAttribute(id, slot)));
      }
    }
    for (const EntityId id : ids) RC_ASSERT(events[id] == future.events[id]);
  });
}

}  // namespace
}  // namespace tickwell::reference
