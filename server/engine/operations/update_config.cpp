#include "engine/update_config.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/base/event_order.h"
#include "engine/base/floating_point.h"
#include "engine/config/compile.h"
#include "engine/limits.h"
#include "engine/operations/migration/entity_migrator.h"
#include "engine/operations/migration/losses.h"
#include "engine/operations/migration/retune.h"
#include "engine/plans/spawn_plan.h"
#include "engine/query/entity_reader.h"
#include "engine/rules/config_hash.h"
#include "engine/world/records.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

const Archetype* NamesakeOf(const Archetype& kind, const CompiledConfig& config) {
  const auto found = std::ranges::find(config.archetypes, kind.name, &Archetype::name);
  return found != config.archetypes.end() ? &*found : nullptr;
}

Status CheckEntitiesFit(const WorldImpl& world, const CompiledConfig& config) {
  Population population;
  for (const Cohort& cohort : world.entities.cohorts()) {
    const Archetype* kind = cohort.size > 0 ? NamesakeOf(*cohort.kind, config) : nullptr;
    if (kind != nullptr) population.Count(*kind, cohort.size);
  }
  if (population.bytes <= kMaxEntityBytes) return {};
  return ResourceExhausted(
      "config: the entities would pass the limit of {} GiB in a world; use fewer attributes",
      kMaxEntityBytes >> 30);
}

// Fills a new world from an old one, which stays as it is. A dry run only finds the losses.
class Migration {
 public:
  Migration(const WorldImpl& old, WorldImpl& world, bool is_dry_run)
      : old_(old),
        world_(world),
        is_dry_run_(is_dry_run),
        reader_(old, /*projected=*/true),
        folder_(old.event_limit) {
    for (const Archetype& old_kind : old.config.archetypes) {
      auto& migrator = migrators_.emplace_back();
      if (const Archetype* kind = NamesakeOf(old_kind, world.config)) {
        migrator.emplace(old.config, old_kind, world.config, *kind);
      }
    }
  }

  Losses Run() && {
    world_.tick = old_.tick;
    world_.time = old_.time;
    world_.paused = old_.paused;
    world_.event_limit = old_.event_limit;
    world_.sources = old_.sources;
    for (const auto& [name, viewer] : old_.viewers.by_name()) world_.viewers.Set(name, viewer);
    for (Cohort& cohort : world_.entities.cohorts()) cohort.updated_at = old_.time;
    world_.entities.set_next_id(old_.entities.next_id());
    for (auto id = old_.entities.IdAfter({}); id; id = old_.entities.IdAfter(*id)) Carry(*id);
    return std::move(losses_);
  }

 private:
  void Carry(EntityId id) {
    const ConstEntity entity = old_.entities[id];
    MutableEntity present = reader_.Copy(entity);
    std::vector<Event>& events = reader_.events();
    SortEvents(events);
    record_.key = old_.entities.keys().Of(id);
    if (!present.is_despawned) Insert(entity, present, events);
    if (is_dry_run_) return;
    folder_.Fold(events, 0);
    for (Event& event : events) {
      event.tick = old_.tick;
      event.key = record_.key;
      if (event.type == EventType::kDespawned) event.position = present.row.position();
      world_.events.push_back(std::move(event));
    }
  }

  void Insert(const ConstEntity& entity, MutableEntity& present, std::vector<Event>& events) {
    const Archetype& old_kind = entity.kind();
    const EntityId id = present.row.id();
    const std::optional<EntityMigrator>& migrator = migrators_[old_kind.index];
    if (!migrator) {
      losses_.Add(Loss::kEntityConfig, old_kind.name, id);
      return;
    }
    SkipTime(present, old_.time);  // Only a frozen entity is still behind.
    migrator->Migrate(present, record_, losses_, events);

    // One that gains the LOD trait starts as a new entity would.
    record_.tier = old_kind.lod ? entity.cohort.tier : Tier::kOff;
    record_.pin = old_.lod.PinOf(old_kind, id);
    if (!record_.kind->lod) record_.tier = Tier::kHigh;
    if (!record_.kind->lod && record_.pin) losses_.Add(Loss::kPin, old_kind.name, id);
    if (record_.tier != entity.cohort.tier) {
      Event& change = present.Raise(EventType::kTierChanged, old_.time, events);
      change.previous_tier = entity.cohort.tier;
      change.tier = record_.tier;
    }
    if (!is_dry_run_) InsertEntity(world_, record_);
  }

  const WorldImpl& old_;
  WorldImpl& world_;
  bool is_dry_run_;
  EntityReader reader_;
  EventFolder folder_;
  std::vector<std::optional<EntityMigrator>> migrators_;  // By old archetype.
  EntityRecord record_;
  Losses losses_;
};

Status RefuseLosses(const std::vector<std::string>& losses, bool cost_entities) {
  std::string message;
  for (const std::string& loss : losses) message += fmt::format("config: {}\n", loss);
  message += cost_entities
                 ? "That would lose entities; despawn or change them first"
                 : "That would lose data; change those entities first, or set `accept_loss`";
  return {StatusCode::kFailedPrecondition, message};
}

}  // namespace

Result<std::vector<std::string>> UpdateConfig(World& world, const WorldConfig& config,
                                              Problems& problems, UpdateConfigOptions options) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (!options.dry_run) TICKWELL_RETURN_IF_ERROR(impl.CheckNoTransaction("a new config"));
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesFit(impl, *compiled));
  if (DifferOnlyInTuning(impl.config, *compiled)) {
    if (!options.dry_run) Retune(impl, *std::move(compiled));
    return std::vector<std::string>();
  }

  WorldImpl updated(*std::move(compiled), {impl.workers, impl.chunk_capacity});
  const Losses losses = Migration(impl, updated, options.dry_run).Run();
  std::vector<std::string> lines = losses.Describe();
  if (losses.CostEntities() || (!lines.empty() && !options.accept_loss)) {
    return RefuseLosses(lines, losses.CostEntities());
  }
  if (!options.dry_run) {
    updated.replaced_configs = std::move(impl.replaced_configs);
    updated.replaced_configs.push_back(std::move(impl.config));
    impl = std::move(updated);
  }
  return lines;
}

}  // namespace tickwell
