#include "engine/world.h"

#include <cmath>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/floating_point.h"
#include "engine/config.h"
#include "engine/config/compile.h"
#include "engine/query/entity_reader.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {

void CheckConfig(const WorldConfig& config, Problems& problems) { Compile(config, problems); }

Result<World> CreateWorld(const WorldConfig& config, Problems& problems, WorldOptions options) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  World world(std::make_unique<WorldImpl>(*std::move(compiled), std::move(options)));
  for (const SpawnCommand& batch : config.entities) {
    TICKWELL_RETURN_IF_ERROR(Spawn(world, batch).status());
  }
  TICKWELL_RETURN_IF_ERROR(UpdateViewers(world, {.set = config.viewers}));
  // The starting entities are how the world begins, and not something that happened in it.
  world.impl().events = {};
  BeginTick(world);
  return world;
}

World::World(std::unique_ptr<WorldImpl> impl) : impl_(std::move(impl)) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

std::uint64_t World::tick() const { return impl_->tick; }
Micros World::time() const { return impl_->time; }
std::uint32_t World::tick_rate() const { return impl_->config.tick_rate; }
const std::vector<Event>& World::events() const { return impl_->events; }
std::size_t World::entity_count() const { return impl_->entities.size(); }
bool World::Contains(EntityId id) const { return impl_->entities.Contains(id); }
Name World::KeyOf(EntityId id) const { return impl_->entities.keys().Of(id); }
const ViewersByName& World::viewers() const { return impl_->viewers.by_name(); }

std::optional<EntityId> World::FindKey(std::string_view key) const {
  return impl_->entities.keys().Find(key);
}

Name World::EntityConfigOf(EntityId id) const {
  return Contains(id) ? impl().entities[id].archetype().name : Name();
}

std::array<std::size_t, kTiers.size()> World::CountByTier() const {
  std::array<std::size_t, kTiers.size()> counts{};
  for (const Cohort& cohort : impl().entities.cohorts())
    counts[IndexOf(cohort.tier)] += cohort.size;
  return counts;
}

std::vector<Population> World::Populations() const {
  std::vector<Population> populations;
  for (const Archetype& archetype : impl_->config.archetypes) {
    Population& population = populations.emplace_back(Population{archetype.name});
    for (const Cohort& cohort : impl().entities.CohortsOf(archetype))
      population.by_tier[IndexOf(cohort.tier)] += cohort.size;
    if (!archetype.lod) continue;
    for (const double reach2 : archetype.lod->enter_reach2)
      population.tier_distances.push_back(std::sqrt(reach2));
  }
  return populations;
}

const std::vector<std::string>& World::attribute_names() const {
  return impl_->config.attributes.names();
}

std::optional<Slot> World::FindAttribute(std::string_view name) const {
  return impl_->config.attributes.Find(name);
}

Result<double> World::ReadAttribute(EntityId id, Slot slot, bool projected) const {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (!Contains(id))
    return Refusal(StatusCode::kNotFound, "id: there is no entity {}", ToNumber(id));
  const ConstEntity entity = impl().entities[id];
  if (slot >= entity.archetype().initial.size()) {
    return InvalidArgument("slot: entity {} is a {}, which has no attribute in slot {}",
                           ToNumber(id), Quoted(entity.archetype().name), slot);
  }
  return EntityReader(*impl_, projected).Read(entity).Value(slot);
}

}  // namespace tickwell
