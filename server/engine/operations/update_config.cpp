// Switches a world to a new config or format version: in place, or by building a new world.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "engine/base/event_list.h"
#include "engine/base/floating_point.h"
#include "engine/base/parallel.h"
#include "engine/config/compile.h"
#include "engine/entity/restart.h"
#include "engine/entity/write.h"
#include "engine/hosting.h"
#include "engine/operations/migration.h"
#include "engine/plans/spawn_plan.h"
#include "engine/query/entity_reader.h"
#include "engine/rules/compiled_config.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToRetune = 50;

// The rules whose modifiers differ between two lists. The lists may differ only in their numbers.
RuleSet RetunedBy(const Archetype& archetype, std::span<const Modifier> before,
                  std::span<const Modifier> after) {
  RuleSet rules;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (before[i].rate_scale != after[i].rate_scale || before[i].rate_bonus != after[i].rate_bonus)
      rules |= archetype.RulesFor(after[i].target);
  }
  return rules;
}

// The rules that may get another rate on some entity.
RuleSet RetunedRules(const Archetype& before, const Archetype& after) {
  RuleSet rules;
  for (std::size_t i = 0; i < after.rules.size(); ++i) {
    rules[i] = before.rules[i].constant_rate != after.rules[i].constant_rate ||
               before.rules[i].rate_attribute_scale != after.rules[i].rate_attribute_scale;
  }
  for (std::size_t i = 0; i < after.thresholds.size(); ++i)
    rules |= RetunedBy(after, before.thresholds[i].modifiers, after.thresholds[i].modifiers);
  for (std::size_t i = 0; i < after.effects.size(); ++i)
    rules |= RetunedBy(after, before.effects[i].modifiers, after.effects[i].modifiers);
  return rules;
}

// The `candidates` whose rate changes, and any that are chained. `before` and `after` are the same
// row, read under the old config and the new.
RuleSet RulesToRestart(const MutableEntity& before, const MutableEntity& after,
                       RuleSet candidates) {
  const RuleSet modifiable = candidates & after.archetype.modifiable_rules;
  const ThresholdSet truths = modifiable.any() ? before.view().Truths() : ThresholdSet();
  for (std::size_t i = 0; i < after.archetype.rules.size(); ++i) {
    if (!candidates[i] || after.archetype.rules[i].chained) continue;
    const auto rate_of = [&](const MutableEntity& entity) {
      const Rule& rule = entity.archetype.rules[i];
      const double rate = BaseRate(rule, entity.row);
      return modifiable[i] ? ModificationOf(entity, rule, truths).Of(rate) : rate;
    };
    candidates[i] = rate_of(before) != rate_of(after);
  }
  return candidates;
}

// Some entities whose cohort already has the new archetype.
struct RetunedChunk {
  const Archetype* old_archetype;
  Cohort* cohort;
  Chunk* chunk;
  RuleSet candidates;
  HashSums hash_change;
};

[[gnu::flatten]] HashSums RestartRuns(const RetunedChunk& task, const KeptHash& hash) {
  const Archetype& archetype = *task.cohort->archetype;
  const bool may_move_wakes =
      archetype.has_conditions ||
      std::ranges::any_of(archetype.thresholds, [&](const Threshold& threshold) {
        return (archetype.RulesFor(threshold.attribute) & task.candidates).any();
      });
  HashSums hash_change;
  for (std::size_t row = 0; row < task.chunk->rows.size(); ++row) {
    const Entity entity{*task.cohort, *task.chunk, row};
    MutableEntity after = Open(entity);
    MutableEntity before{*task.old_archetype, after.row,   after.instance_list, after.updated_at,
                         after.position,      after.route, after.dice};
    const RuleSet restarted = RulesToRestart(before, after, task.candidates);
    if (restarted.none()) continue;
    HashedChange hashed(hash, after.row.id(), entity, before);
    EndRuns(before, restarted);
    BeginRuns(after, restarted);
    if (may_move_wakes) Close(entity, after, after.updated_at);
    hash_change += hashed.Finish(entity);
  }
  return hash_change;
}

void RetuneEntities(WorldImpl& world) {
  std::vector<RetunedChunk> tasks;
  std::size_t entities = 0;
  for (Cohort& cohort : world.entities.cohorts()) {
    const Archetype* old_archetype =
        std::exchange(cohort.archetype, &world.config.archetypes[cohort.archetype->index]);
    const RuleSet rules =
        cohort.size > 0 ? RetunedRules(*old_archetype, *cohort.archetype) : RuleSet();
    if (rules.none()) continue;
    for (Chunk& chunk : cohort.chunks) tasks.push_back({old_archetype, &cohort, &chunk, rules});
    entities += cohort.size;
  }
  KeptHash& hash = world.entities.hash();
  RunTasks(world.workers, tasks.size(), entities * kNanosToRetune,
           [&](std::size_t i) { tasks[i].hash_change = RestartRuns(tasks[i], hash); });
  for (const RetunedChunk& task : tasks)
    hash.Add(*task.cohort, task.hash_change, task.chunk->rows.size());
}

// Switches a world to a config that differs only in its tuning. The result is that of a migration,
// but the entities stay where they are, and only runs whose rate changes are touched.
void Retune(WorldImpl& world, CompiledConfig config) {
  CatchUpAll(world);
  world.DropCheckpoints();
  world.auras = {};
  const CompiledConfig old_config = std::exchange(world.config, std::move(config));
  RetuneEntities(world);
  world.lod.classifier().Retune(world.config.archetypes);
  if (std::ranges::equal(old_config.archetypes, world.config.archetypes, {}, &Archetype::layer,
                         &Archetype::layer))
    return;
  for (const Archetype& archetype : world.config.archetypes) {
    if (archetype.lod) world.octrees[archetype.index].reset();
  }
}

Status CheckEntitiesFit(const WorldImpl& world, const CompiledConfig& config) {
  Occupancy occupancy;
  for (const Cohort& cohort : world.entities.cohorts()) {
    const Archetype* archetype =
        cohort.size > 0 ? config.ArchetypeNamed(cohort.archetype->name) : nullptr;
    if (archetype != nullptr) occupancy.Count(*archetype, cohort.size);
  }
  if (occupancy.bytes <= kMaxEntityBytes) return {};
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
        folder_(old.event_limit),
        migrator_(old, world.config) {}

  Losses Run() && {
    world_.tick = old_.tick;
    world_.StartAt(old_.time);
    world_.event_limit = old_.event_limit;
    world_.sources = old_.sources;
    world_.walked = old_.walked;
    world_.entities.set_next_id(old_.entities.next_id());
    for (auto id = old_.entities.IdAfter({}); id; id = old_.entities.IdAfter(*id)) Carry(*id);
    for (const auto& [name, viewer] : old_.viewers.by_name()) {
      if (viewer.follow == EntityId{} || world_.entities.Contains(viewer.follow))
        world_.viewers.Set(name, viewer);
    }
    return std::move(losses_);
  }

 private:
  void Carry(EntityId id) {
    MutableEntity present = reader_.Copy(old_.entities[id]);
    std::vector<Event>& events = reader_.events();
    SortEvents(events);
    const bool is_carried =
        !present.is_despawned && migrator_.Migrate(present, record_, losses_, events);
    if (is_dry_run_) return;
    if (is_carried) InsertEntity(world_, record_);
    folder_.Fold(events, 0);
    if (events.empty()) return;
    FinishEventsOfCopy(events, old_.tick, old_.entities.keys().Of(id), present.PresentPosition());
    std::ranges::move(events, std::back_inserter(world_.events));
  }

  const WorldImpl& old_;
  WorldImpl& world_;
  bool is_dry_run_;
  EntityReader reader_;
  EventFolder folder_;
  WorldMigrator migrator_;
  EntityRecord record_;
  Losses losses_;
};

}  // namespace

Result<std::vector<std::string>> UpdateConfig(World& world, const WorldConfig& config,
                                              Problems& problems, UpdateConfigOptions options) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (!options.dry_run) TICKWELL_RETURN_IF_ERROR(impl.CheckNoTransaction("a new config"));
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  compiled->SetSemantics(impl.config.semantics);
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesFit(impl, *compiled));
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUpOfAll(impl));
  if (DifferOnlyInTuning(impl.config, *compiled)) {
    if (!options.dry_run) Retune(impl, *std::move(compiled));
    return std::vector<std::string>();
  }

  WorldImpl updated(*std::move(compiled), {impl.workers, impl.chunk_capacity});
  const Losses losses = Migration(impl, updated, options.dry_run).Run();
  TICKWELL_RETURN_IF_ERROR(impl.checkpoints->status());
  TICKWELL_RETURN_IF_ERROR(losses.Check("config", options.accept_loss));
  std::vector<std::string> lines = losses.Describe();
  if (!options.dry_run) impl = std::move(updated);
  return lines;
}

// Each entity with a wake time gets a new one, since rounding can move a flip by a microsecond.
void SwitchFormatVersion(World& world, std::uint32_t version) {
  WorldImpl& impl = world.impl();
  const std::vector<Archetype> old_archetypes = impl.config.archetypes;
  impl.config.SetSemantics(Semantics::OfVersion(version));
  impl.DropCheckpoints();
  ForgetPast(impl);
  impl.ClearEvents();
  KeptHash& hash = impl.entities.hash();
  for (Cohort& cohort : impl.entities.cohorts()) {
    if (cohort.archetype->thresholds.empty() && !cohort.archetype->has_conditions) continue;
    for (Chunk& chunk : cohort.chunks) {
      for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
        const Entity entity{cohort, chunk, row};
        MutableEntity state = Open(entity);
        const EntityView before{old_archetypes[cohort.archetype->index], state.row,
                                state.updated_at};
        HashedChange hashed(hash, state.row.id(), entity, state);
        CheckAgain(state, before.Truths(), impl.events);
        Close(entity, state, state.updated_at);
        hash.Add(cohort, hashed.Finish(entity), 1);
      }
    }
  }
  FinishEvents(impl, 0);
  impl.auras.NoteChangeOfAll();
}

}  // namespace tickwell
