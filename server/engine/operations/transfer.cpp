// Entities that leave one world and join another.
#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <unordered_set>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/event_list.h"
#include "engine/base/floating_point.h"
#include "engine/config/compile.h"
#include "engine/entity/advance.h"
#include "engine/entity/write.h"
#include "engine/operations/lookahead.h"
#include "engine/operations/migration.h"
#include "engine/plans/spawn_plan.h"
#include "engine/query/entity_reader.h"
#include "engine/snapshot.h"
#include "engine/storage/entity.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

std::size_t BytesWhenSaved(const ConstEntity& entity) {
  constexpr std::size_t kBytesOfInstance = 16;
  const Place place = entity.place();
  const std::size_t waypoints =
      place.route() != nullptr ? Walker(place.position(), *place.route()).waypoints().size() - 1
                               : 0;
  return (1 + entity.archetype().initial.size()) * sizeof(double) +
         (1 + waypoints) * sizeof(Position) + entity.instances().size() * kBytesOfInstance;
}

// An entity that is ready to go into the world, and what it has been through.
struct Newcomer {
  EntityRecord record;
  std::vector<Event> events;
  bool is_despawned = false;
};

// It has left the auras that gave them behind.
void DropGranted(MutableEntity& entity, std::vector<Event>& events) {
  const auto is_granted = [&](const Instance& instance) {
    return entity.EffectOf(instance).is_granted;
  };
  if (std::ranges::any_of(entity.instances(), is_granted))
    WriteGrants(entity, {}, entity.updated_at, events);
}

Result<std::vector<Newcomer>> MigrateAll(const WorldImpl& exported, const WorldImpl& world,
                                         Losses& losses) {
  const CompiledConfig& config = world.config;
  const WorldMigrator migrator(exported, config);
  std::vector<Newcomer> newcomers;
  EntityRecord scratch;
  for (auto id = exported.entities.IdAfter({}); id; id = exported.entities.IdAfter(*id)) {
    MutableEntity present = CopyToScratch(exported.entities[*id], scratch);
    if (present.updated_at != exported.time)
      return Refusal(StatusCode::kDataLoss, "data: an entity in it is not up to date");
    if (config.ArchetypeNamed(present.archetype.name) == nullptr) {
      return Refusal(StatusCode::kFailedPrecondition,
                     "data: this world has no entity config {}; add it, or import elsewhere",
                     Quoted(present.archetype.name));
    }
    // Data from before format version 3 has no dice, so its entities take those of their new ids.
    present.dice->first_id = present.dice->FirstIdOf(
        config.semantics.exports_dice ? world.entities.next_id() + newcomers.size() : EntityId{});
    Newcomer& newcomer = newcomers.emplace_back();
    DropGranted(present, newcomer.events);
    migrator.Migrate(present, newcomer.record, losses, newcomer.events);
    // It has had no tier in this world.
    std::erase_if(newcomer.events,
                  [](const Event& event) { return event.type == EventType::kTierChanged; });
  }
  return newcomers;
}

Status CheckRoomAndKeys(const WorldImpl& world, const std::vector<Newcomer>& newcomers) {
  Occupancy occupancy = OccupancyOf(world.entities);
  for (const Newcomer& newcomer : newcomers) {
    occupancy.Count(*newcomer.record.archetype, 1);
    const Name& key = newcomer.record.key;
    if (const auto holder = world.entities.keys().Find(key)) {
      return Refusal(StatusCode::kAlreadyExists,
                     "data: entity {} has the key {} already; despawn it, or import elsewhere",
                     ToNumber(*holder), Quoted(key));
    }
  }
  occupancy.next_id = occupancy.next_id + newcomers.size();
  Problems problems;
  CheckRoom(occupancy, static_cast<std::uint32_t>(newcomers.size()), FieldPath("data"), problems);
  return problems.ToStatus();
}

// Lets newcomers live through the time before they arrive.
class OfflineProgress {
 public:
  OfflineProgress(const WorldImpl& world, Micros elapsed)
      : world_(world), elapsed_(elapsed), folder_(world.event_limit) {}

  // Runs the entity on a clock that starts at 0, since `elapsed_` may exceed the world's age.
  Status Run(Newcomer& newcomer) {
    MutableEntity entity = newcomer.record.Edit();
    ChangeClock(entity, 0);
    DropGranted(entity, newcomer.events);  // Those that only this world grants.
    for (Event& event : newcomer.events) event.time = 0;
    SetOffline(entity, true, newcomer.events);
    while (entity.updated_at < elapsed_ && !entity.is_despawned)
      TICKWELL_RETURN_IF_ERROR(RunShortUpdate(entity, newcomer.events));
    SetOffline(entity, false, newcomer.events);
    for (Event& event : newcomer.events) event.time += world_.time - elapsed_;
    ChangeClock(entity, world_.time);
    SetDerivedCells(entity);
    newcomer.record.updated_at = world_.time;
    newcomer.is_despawned = entity.is_despawned;
    return {};
  }

 private:
  void SetOffline(MutableEntity& entity, bool is_offline, std::vector<Event>& events) const {
    entity.is_offline = is_offline;
    if (elapsed_ > 0) CheckAgain(entity, entity.view().Truths(), events);
  }

  // It stops at a cut before it could reach the cut limit, so the whole stays exact.
  Status RunShortUpdate(MutableEntity& entity, std::vector<Event>& events) {
    constexpr std::size_t kMaxParts = 200;
    static_assert(kMaxParts < kFreeCuts);
    const Micros interval =
        entity.archetype.semantics.samples_offline_time
            ? SamplingInterval(entity.archetype, elapsed_, world_.config.tick_rate)
            : kNever;
    const std::size_t first_event = events.size();
    Update update(entity, std::min(elapsed_, entity.updated_at + interval), events);
    for (std::size_t part = 0; part < kMaxParts && !update.is_done(); ++part) {
      if (world_.budget.Pay(update.RunPart())) continue;
      return ResourceExhausted(
          "elapsed: its pulses and cuts are past the limit of work in one call; import fewer "
          "entities at once, or live through the time in parts, with an export after each");
    }
    if (events.size() == first_event) return {};
    SortEvents(std::span(events).subspan(first_event));
    folder_.Fold(events, first_event);
    return {};
  }

  const WorldImpl& world_;
  Micros elapsed_;
  EventFolder folder_;
};

// Its spawn comes first among its events, though the others have earlier times.
void Admit(WorldImpl& world, EntityId id, Newcomer& newcomer) {
  EntityRecord& record = newcomer.record;
  record.row().set_id(id);
  for (Instance& instance : record.instances.items())
    instance.source = world.sources.Intern(instance.source.text());
  if (!newcomer.is_despawned) InsertEntity(world, record);

  newcomer.events.insert(
      newcomer.events.begin(),
      {.type = EventType::kSpawned, .entity_config = record.archetype->name, .time = world.time});
  for (Event& event : newcomer.events) event.id = id;
  FinishEventsOfCopy(newcomer.events, world.tick, record.key, record.Edit().PresentPosition());
  std::ranges::move(newcomer.events, std::back_inserter(world.events));
}

}  // namespace

Result<ExportPlan> PlanExport(const World& world, const DespawnCommand& named) {
  const EntityStore& entities = world.impl().entities;
  TICKWELL_ASSIGN_OR_RETURN(Targets targets,
                            FindTargets(entities, named.ids, named.keys, named.skip_missing));
  ExportPlan plan{.skipped = std::move(targets.skipped)};
  std::unordered_set<EntityId> seen = {kMissing};
  std::unordered_set<const Archetype*> archetypes;
  for (const EntityId id : targets.ids) {
    if (!seen.insert(id).second) continue;
    const ConstEntity entity = entities[id];
    plan.ids.push_back(id);
    plan.bytes += BytesWhenSaved(entity);
    if (archetypes.insert(&entity.archetype()).second)
      plan.entity_configs.push_back(entity.archetype().name.text());
  }
  return plan;
}

Result<Export> CopyForExport(const World& world, const ExportPlan& plan,
                             const WorldConfig& config) {
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(world.impl(), plan.ids, world.impl().event_limit));
  Problems problems;
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  compiled->SetSemantics(world.impl().config.semantics);
  Export result{.copy = World(std::make_unique<WorldImpl>(*std::move(compiled), WorldOptions())),
                .skipped = plan.skipped};
  WorldImpl& copy = result.copy.impl();
  copy.StartAt(world.time());

  const WorldMigrator migrator(world.impl(), copy.config);
  EntityReader reader(world.impl(), /*projected=*/true);
  EntityRecord record;
  Losses none;
  for (const EntityId id : plan.ids) {
    MutableEntity present = reader.Copy(world.impl().entities[id]);
    if (present.is_despawned || !migrator.Migrate(present, record, none, reader.events())) {
      result.skipped.ids.push_back(id);
      continue;
    }
    result.ids.push_back(id);
    record.row().set_id(EntityId{result.ids.size()});
    if (copy.config.semantics.exports_dice) record.dice.first_id = record.dice.FirstIdOf(id);
    InsertEntity(copy, record);
  }
  TICKWELL_RETURN_IF_ERROR(world.impl().checkpoints->status());
  copy.entities.set_next_id(EntityId{result.ids.size() + 1});
  return result;
}

void RemoveExported(World& world, const ExportPlan& plan) {
  WorldImpl& impl = world.impl();
  PrepareToChange(impl, {.ids = plan.ids});
  impl.ClearEvents();
  EventFolder folder(impl.event_limit);
  for (const EntityId id : plan.ids) {
    const std::size_t first_event = impl.events.size();
    const bool is_there = CatchUp(impl, id);
    folder.Fold(impl.events, first_event);
    if (is_there) DespawnNow(impl, id);
  }
  ServeNotices(impl);
}

Result<ImportResult> ImportEntities(World& world, const World& exported, ImportOptions options) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Problems problems;
  CheckDuration(problems, FieldPath("elapsed"), options.elapsed);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());

  Losses losses;
  TICKWELL_ASSIGN_OR_RETURN(auto newcomers, MigrateAll(exported.impl(), impl, losses));
  const bool only_clamps = losses.AreOnlyClampedValues();
  TICKWELL_RETURN_IF_ERROR(
      losses.Check("data", options.accept_loss || (options.accept_clamping && only_clamps),
                   only_clamps ? "accept_clamping" : "accept_loss"));
  TICKWELL_RETURN_IF_ERROR(CheckRoomAndKeys(impl, newcomers));
  OfflineProgress progress(impl, options.elapsed);
  for (Newcomer& newcomer : newcomers) TICKWELL_RETURN_IF_ERROR(progress.Run(newcomer));

  ImportResult result{.first_id = impl.entities.next_id(), .losses = losses.Describe()};
  impl.ClearEvents();
  impl.entities.set_next_id(result.first_id + newcomers.size());
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    Admit(impl, result.first_id + i, newcomers[i]);
    if (newcomers[i].is_despawned) result.despawned.push_back(result.first_id + i);
  }
  return result;
}

}  // namespace tickwell
