#include "support/test_world.h"

#include "engine/config/compile.h"
#include "engine/hosting.h"

namespace tickwell {
namespace {

World MakeWorld(const WorldConfig& config, WorldOptions options) {
  Problems problems;
  return Must(CreateWorld(config, problems, std::move(options)));
}

}  // namespace

WorldConfig ConfigWith(std::vector<RuleConfig> rules) {
  return {.schemas = {.vital = Schema{{.name = "Health", .initial = 50, .min = 0, .max = 100},
                                      {.name = "Hunger", .initial = 100, .min = 0, .max = 100}},
                      .combat = Schema{{.name = "Pool"}},
                      .support = Schema{{.name = "Power", .initial = 8}}},
          .regeneration_profiles = {{.id = "profile", .rules = std::move(rules)}},
          .entity_configs = {{.name = "unit",
                              .attributes = AttributesTrait(),
                              .regeneration = RegenerationTrait{"profile"}}}};
}

WorldConfig LodConfigWith(std::vector<RuleConfig> rules) {
  WorldConfig config = ConfigWith(std::move(rules));
  UnitOf(config).simulation_lod = {.variable_ticking = true,
                                   .high = {.distance = 10},
                                   .medium = {.distance = 20, .tick_interval = Us(500ms)},
                                   .low = {.distance = 30, .tick_interval = Us(1s)},
                                   .off = {.tick_interval = Us(2s)}};
  config.viewers = {{.name = "viewer"}};
  return config;
}

WorldConfig SwingingConfig() {
  WorldConfig config =
      ConfigWith({{.target = "Pool", .constant_rate = 1, .tick_interval = Us(1s)}});
  UnitOf(config).thresholds = {{"up", "Pool", Comparison{Relation::kAtLeast, 1}, {{"Pool", -1}}}};
  return config;
}

Problems ProblemsOf(const WorldConfig& config) {
  Problems problems;
  Compile(config, problems);
  return problems;
}

TestWorld::TestWorld(const WorldConfig& world_config, WorldOptions options)
    : World(MakeWorld(world_config, std::move(options))) {}

EntityId TestWorld::SpawnAt(double x, std::uint32_t count) {
  return Must(Spawn(*this, {.entity_config = "unit", .count = count, .positions = {{{x}}}}));
}

void TestWorld::MoveTo(EntityId id, double x) {
  Must(Move(*this, {.ids = {id}, .positions = {{{x}}}}));
}

void TestWorld::PlaceViewer(double x, const std::string& name) {
  Must(UpdateViewers(*this, {.set = {{name, {x, 0, 0}}}}));
}

std::vector<Event> TestWorld::Advance(std::chrono::microseconds delta, std::uint32_t frames) {
  return Must(Step(*this, {.delta = Us(delta), .frames = frames}));
}

FrameStats TestWorld::Frame(std::chrono::microseconds delta) {
  return Must(RunFrame(*this, Us(delta)));
}

std::vector<Event> TestWorld::Set(EntityId id, const std::string& attribute, double value) {
  return Must(Modify(*this, {.ids = {id}, .set = {{attribute, {value}}}})).events;
}

std::vector<Event> TestWorld::Add(EntityId id, const std::string& attribute, double amount) {
  return Must(Modify(*this, {.ids = {id}, .add = {{attribute, {amount}}}})).events;
}

std::vector<Event> TestWorld::Apply(const EffectApplication& effect, EntityId id) {
  return Must(Modify(*this, {.ids = {id}, .apply_effects = {effect}})).events;
}

EntityInfo TestWorld::Get(EntityId id, bool projected) const {
  return Must(GetEntities(*this, {{id}, projected})).entities.front();
}

double TestWorld::Value(const std::string& attribute, EntityId id, bool projected) const {
  return Get(id, projected).attributes.at(FindAttribute(attribute).value());
}

std::vector<Tier> TestWorld::Tiers() const {
  return Must(Query(*this, {}, {.with_tiers = true})).tiers;
}

SavedWorld::SavedWorld(World& world) {
  WorldImage image(world);
  head = image.head();
  while (auto block = image.TakeEntities()) blocks.push_back(*std::move(block));
  while (auto tick = image.TakeTick()) ticks.push_back(*std::move(tick));
}

Result<World> SavedWorld::Restore(const WorldConfig& config, WorldOptions options) const {
  Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(WorldRestorer restorer,
                            WorldRestorer::Begin(config, head, problems, std::move(options)));
  for (const SavedEntities& block : blocks) TICKWELL_RETURN_IF_ERROR(restorer.Add(block));
  for (const SavedTick& tick : ticks) TICKWELL_RETURN_IF_ERROR(restorer.AddTick(tick));
  return std::move(restorer).Finish();
}

}  // namespace tickwell
