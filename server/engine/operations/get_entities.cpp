#include "engine/queries.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "common/refusals.h"
#include "engine/entity/advance.h"
#include "engine/query/entity_reader.h"
#include "engine/storage/cohort.h"
#include "engine/world/catch_up.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// The search for flips gives up after this many changes, so that a read stays cheap. Pulses come
// far more often than flips and ends.
constexpr int kChangesForeseen = 64;
constexpr int kChangesForeseenWithPulses = 256;
// Or sooner, for an entity with very many instances.
constexpr Cost kMaxCostOfForesight = 1'000'000;

bool MayWriteItself(const MutableEntity& entity) {
  return !entity.instances().empty() || entity.archetype.has_threshold_actions;
}

// Those whose next flip can be foreseen.
ThresholdSet ForeseeableThresholds(const MutableEntity& entity) {
  const Archetype& archetype = entity.archetype;
  ThresholdSet thresholds;
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
    const Rule* rule = archetype.RuleFor(archetype.thresholds[i].attribute);
    thresholds[i] = rule != nullptr ? !rule->chained : MayWriteItself(entity);
  }
  return thresholds;
}

void NoteFlips(std::span<const Event> events, Micros elapsed, ThresholdSet& awaited,
               std::vector<ThresholdState>& states) {
  for (const Event& event : events) {
    if (event.type != EventType::kThreshold) continue;
    if (awaited[event.config_index]) states[event.config_index].flips_in = elapsed;
    awaited.reset(event.config_index);
  }
}

// Finds when each threshold will next flip, by advancing a copy of the entity from change to
// change.
std::vector<ThresholdState> ForeseeFlips(MutableEntity& copy, bool is_frozen, WorkBudget& budget) {
  const Micros start = copy.updated_at;
  std::vector<ThresholdState> states;
  states.reserve(copy.archetype.thresholds.size());
  for (const Threshold& threshold : copy.archetype.thresholds)
    states.push_back({.name = threshold.name, .holds = copy.view().Holds(threshold)});

  const bool has_pulses = std::ranges::any_of(copy.instances(), [&](const Instance& instance) {
    return copy.EffectOf(instance).every.has_value();
  });
  ThresholdSet awaited = is_frozen ? ThresholdSet() : ForeseeableThresholds(copy);
  std::vector<Event> events;
  Cost cost = 0;
  for (int left = has_pulses ? kChangesForeseenWithPulses : kChangesForeseen;
       left > 0 && cost < kMaxCostOfForesight && awaited.any() && !copy.is_despawned; --left) {
    const Micros change = NextChange(copy);
    if (change > kMaxTime) awaited.reset();
    if (awaited.none()) break;
    events.clear();
    for (Update update(copy, change, events); !update.is_done();) cost += update.RunPart();
    NoteFlips(events, change - start, awaited, states);
  }
  budget.Pay(cost);
  for (std::size_t i = 0; i < states.size() && !is_frozen; ++i) {
    const Rule* rule = copy.archetype.RuleFor(copy.archetype.thresholds[i].attribute);
    if (rule != nullptr && rule->chained) states[i].no_flip_within = 0;
    if (awaited[i] && !copy.is_despawned) states[i].no_flip_within = copy.updated_at - start;
  }
  return states;
}

// Only a pulse, an action or the end of an effect can change a pace by itself.
std::optional<Micros> ForeseeArrival(const ConstEntity& entity, WorkBudget& budget) {
  EntityRecord scratch;
  MutableEntity copy = CopyToScratch(entity, scratch);
  std::vector<Event> events;
  Update update(copy, kMaxTime, events);
  Cost cost = 0;
  for (int left = copy.archetype.movement->speed_attribute ? kChangesForeseenWithPulses : 0;
       left > 0 && cost < kMaxCostOfForesight && MayWriteItself(copy) && copy.walks() &&
       !update.is_done();
       --left)
    cost += update.RunPart();
  budget.Pay(cost);
  if (!copy.walks()) return copy.updated_at;
  return copy.Arrival() != kNever && !copy.is_despawned ? std::optional(copy.Arrival())
                                                        : std::nullopt;
}

RouteState DescribeRoute(const WorldImpl& world, const ConstEntity& entity) {
  const Place place = entity.place();
  const Walker walker(place.position(), *place.route());
  const Micros now = world.entities.ClockAt(place, world.time);
  RouteState state{.waypoints = walker.WaypointsFrom(walker.NextWaypointAt(now)),
                   .loop = walker.loops(),
                   .pace = place.route()->pace};
  if (IsFrozen(entity.cohort)) return state;
  state.velocity = walker.CourseAt(now).velocity;
  if (!state.loop) state.arrives_at = ForeseeArrival(entity, world.budget);
  return state;
}

EntityInfo Describe(const WorldImpl& world, EntityId id, EntityReader& reader) {
  const ConstEntity entity = world.entities[id];
  const Archetype& archetype = entity.archetype();
  MutableEntity copy = reader.Copy(entity);
  const EntityView state = copy.view();
  const bool is_frozen = IsFrozen(entity.cohort);
  EntityInfo info{.id = id,
                  .key = world.entities.keys().Of(id),
                  .entity_config = archetype.name,
                  .tier = entity.cohort.tier,
                  .pin = world.lod.PinOf(archetype, id),
                  .position = world.PositionOf(id),
                  .pending = is_frozen ? 0 : world.time - state.updated_at,
                  .regeneration = archetype.regeneration};
  info.attributes.reserve(archetype.initial.size());
  for (Slot slot = 0; slot < archetype.initial.size(); ++slot)
    info.attributes.push_back(state.Value(slot));
  info.rules.reserve(archetype.rules.size());
  for (const Rule& rule : archetype.rules) {
    const double rate = is_frozen ? 0 : WithoutNegativeZero(state.RatePerSecond(rule));
    info.rules.push_back({rule.target, rate, state.Remainder(rule)});
  }
  for (const Stat& stat : archetype.stats)
    info.base_attributes.push_back({stat.slot, state.row[stat.base_column]});
  for (const Instance& instance : copy.instances()) info.effects.push_back(StateOf(instance, copy));
  if (entity.walks()) info.route = DescribeRoute(world, entity);
  info.thresholds = ForeseeFlips(copy, is_frozen, world.budget);
  return info;
}

}  // namespace

Result<GetEntitiesResult> GetEntities(const World& world, const GetEntitiesQuery& query) {
  GetEntitiesResult result;
  const auto keep = [&](EntityInfo info) {
    result.entities.push_back(std::move(info));
    return Status();
  };
  TICKWELL_ASSIGN_OR_RETURN(result.skipped, VisitEntities(world, query, keep));
  return result;
}

Result<Skipped> VisitEntities(const World& world, const GetEntitiesQuery& query,
                              const std::function<Status(EntityInfo)>& visit) {
  const WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Targets targets,
                            FindTargets(impl.entities, query.ids, query.keys, query.skip_missing));
  if (query.projected) TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(impl, targets.ids, /*events=*/0));
  EntityReader reader(impl, query.projected);
  for (const EntityId id : targets.ids) {
    if (impl.budget.is_spent()) {
      return ResourceExhausted(
          "ids: finding their `flips_in` is past the limit of work in one call; ask for fewer at a "
          "time, or use Query");
    }
    if (id != kMissing) TICKWELL_RETURN_IF_ERROR(visit(Describe(impl, id, reader)));
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
