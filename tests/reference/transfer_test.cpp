#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "engine/engine.h"
#include "engine/query/entity_reader.h"
#include "engine/world/world_impl.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"
#include "support/status_matchers.h"

namespace tickwell::reference {
namespace {

// Everyone, by way of a snapshot, as their data goes.
Export ExportAll(const World& world, const WorldConfig& config) {
  const auto ids = Must(Query(world, {.attributes = std::vector<std::string>()})).ids;
  Export exported = Must(CopyForExport(world, Must(PlanExport(world, {ids})), config));
  exported.copy = Must(SavedWorld(exported.copy).Restore(config));
  return exported;
}

// All that a projected read shows of an entity but its id. Empty if it is gone, or about to go.
std::string Portrait(const TestWorld& world, EntityId id) {
  if (!world.impl().entities.Contains(id)) return "";
  EntityReader reader(world.impl(), /*projected=*/true);
  reader.Copy(world.impl().entities[id]);
  RC_PRE(std::ranges::count(reader.events(), EventType::kOutOfCuts, &Event::type) == 0);
  const EntityInfo info = world.Get(id, /*projected=*/true);
  std::string text = fmt::format("{} {} {} {:a}", info.entity_config.text(), IndexOf(info.tier),
                                 info.pin.has_value(), info.position[0]);
  if (info.route)
    text += fmt::format(" {:a} {}", info.route->velocity[0], info.route->waypoints.size());
  for (const double value : info.attributes) text += fmt::format(" {:a}", value);
  for (const auto& [slot, value] : info.base_attributes) text += fmt::format(" {:a}", value);
  for (const auto& [target, rate, remainder] : info.rules)
    text += fmt::format(" {:a}/{}", rate, remainder);
  for (const auto& [effect, strength, left, source, dormant, progress] : info.effects) {
    text += fmt::format(" {}:{}:{}:{}:{}:{}", effect.text(), strength, left.value_or(-1),
                        source.text(), dormant, progress.value_or(0));
  }
  for (std::size_t i = 0; i < info.thresholds.size(); ++i) {
    if (info.thresholds[i].holds && world.impl().entities[id].archetype().thresholds[i].despawn)
      return "";
  }
  return text;
}

void ExpectSameEntities(const TestWorld& home, const std::vector<EntityId>& ids,
                        const TestWorld& abroad, EntityId first_id) {
  for (std::size_t i = 0; i < ids.size(); ++i)
    RC_ASSERT(Portrait(abroad, first_id + i) == Portrait(home, ids[i]));
}

void PlayAWhile(Twins& twins, const WorldConfig& config) {
  for (int i = 0; i < 20; ++i)
    twins.Apply(i < 2 ? RandomSpawn(config, 15) : RandomCommand(config, twins.naive()));
}

// The one stated exception is an update that runs out of cuts.
std::vector<Event> StepExactly(TestWorld& world, Micros delta) {
  std::vector<Event> events = Must(Step(world, {delta, 1, /*with_all_events=*/true}));
  RC_PRE(std::ranges::count(events, EventType::kOutOfCuts, &Event::type) == 0);
  return events;
}

TEST(TransferTest, EntitiesGoOnToTheBitInAYoungerOrAnOlderWorld) {
  CheckProperty([] {
    const Chaining chaining = PickOne<Chaining>({Chaining::kAllowed, Chaining::kNone});
    WorldConfig config = RandomConfig(chaining, Auras::kNone);
    // When a tier falls due depends on the world's time, and so then do chained rules.
    for (EntityConfig& entity : config.entity_configs) {
      if (entity.simulation_lod && chaining == Chaining::kAllowed)
        entity.simulation_lod->variable_ticking = false;
    }
    Twins twins(config, {});
    PlayAWhile(twins, config);
    TestWorld& home = twins.engine();
    TestWorld abroad(config);
    Must(Step(abroad, {PickOne<Micros>({0, 1, 777'777, kMaxTime / 2})}));
    for (const auto& [name, viewer] : ViewersByName(home.impl().viewers.by_name())) {
      for (TestWorld* world : {&home, &abroad})
        Must(UpdateViewers(*world, {.set = {{name, viewer.position}}}));
    }

    const Export exported = ExportAll(home, config);
    RC_PRE(exported.skipped.ids.empty());  // They would still count toward limits of population.
    const EntityId first_id = Must(ImportEntities(abroad, exported.copy, {})).first_id;
    for (int i = 0; i < 5; ++i) {
      ExpectSameEntities(home, exported.ids, abroad, first_id);
      if (i == 1) abroad = TestWorld(Must(SavedWorld(abroad).Restore(config)));
      const Micros delta = Pick(0, 3'000'000);
      StepExactly(home, delta);
      StepExactly(abroad, delta);
      // A despawn comes at its tier's cadence, and until then counts toward a limit.
      RC_PRE(chaining == Chaining::kAllowed || home.entity_count() == abroad.entity_count());
    }
  });
}

TEST(TransferTest, ElapsedTimeGivesTheStateAndTheEventsOfAStep) {
  CheckProperty([] {
    // A step samples chained rules only once.
    WorldConfig config = RandomConfig(Chaining::kNone, Auras::kNone);
    for (EntityConfig& entity : config.entity_configs) entity.simulation_lod.reset();
    Twins twins(config, {});
    PlayAWhile(twins, config);
    TestWorld& home = twins.engine();
    TestWorld abroad(config);
    Must(Step(abroad, {PickOne<Micros>({0, 5 * kSecond, 500 * kSecond})}));

    const Export exported = ExportAll(home, config);
    const Micros elapsed = Pick(0, 40'000'000);
    const std::vector<Event> events = StepExactly(home, elapsed);
    const ImportResult result = Must(ImportEntities(abroad, exported.copy, {elapsed}));
    const auto story = [](const World& world, const std::vector<Event>& raised) {
      std::vector<std::tuple<Micros, std::string, bool, double>> told;
      for (const Event& event : ThresholdEventsIn(raised))
        told.emplace_back(event.time - world.time(), event.threshold.text(), event.entered,
                          event.value);
      std::ranges::sort(told);
      return told;
    };
    RC_ASSERT(story(abroad, abroad.events()) == story(home, events));
    RC_ASSERT(result.despawned.size() == exported.ids.size() - home.entity_count());
    ExpectSameEntities(home, exported.ids, abroad, result.first_id);
  });
}

TEST(TransferTest, AnotherConfigTakesEntitiesAsUpdateConfigWould) {
  CheckProperty([] {
    const WorldConfig config = RandomConfig(Chaining::kAllowed, Auras::kNone);
    const WorldConfig other = RandomEdit(config);
    Twins twins(config, {});
    PlayAWhile(twins, config);
    TestWorld& home = twins.engine();
    const Export exported = ExportAll(home, config);
    Problems problems;
    Result<World> created = CreateWorld(other, problems);
    RC_PRE(created.ok());
    TestWorld abroad(*std::move(created));

    const bool accept_loss = Pick(0, 4) > 0;
    const auto imported = ImportEntities(abroad, exported.copy, {.accept_loss = accept_loss});
    const auto updated = UpdateConfig(home, other, problems, {.accept_loss = accept_loss});
    RC_ASSERT(imported.ok() == updated.ok());
    if (imported.ok()) ExpectSameEntities(home, exported.ids, abroad, imported->first_id);
    if (!imported.ok()) RC_ASSERT(abroad.entity_count() == 0U);
  });
}

TEST(TransferTest, ARunThatIsOlderThanAnyWorldBeginsAnew) {
  const WorldConfig config = ConfigWith({{.target = "Pool", .constant_rate = 1}});
  TestWorld world(config);
  world.SpawnAt(0);
  for (int century = 1; century <= 4; ++century) {
    TestWorld next(config);
    Must(ImportEntities(next, ExportAll(world, config).copy, {kMaxTime}));
    world = TestWorld(Must(SavedWorld(next).Restore(config)));
    const std::int64_t seconds = century * kMaxTime / kSecond;
    EXPECT_EQ(world.Value("Pool"), static_cast<double>(seconds));
  }
}

}  // namespace
}  // namespace tickwell::reference
