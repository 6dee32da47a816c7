#include "engine/get_entities.h"

#include <cstddef>
#include <utility>

#include "engine/entity/advance.h"
#include "engine/query/entity_reader.h"
#include "engine/storage/schedule.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// A forecast gives up after this many wakes, so that a read stays cheap.
constexpr int kForecastWakes = 64;

// Finds when each threshold will next flip, by advancing a copy of the entity from wake to wake.
std::vector<ThresholdState> Forecast(MutableEntity& copy, bool is_frozen) {
  const Archetype& kind = copy.kind;
  const Micros start = copy.updated_at;
  const ThresholdSet truths = copy.view().Truths();
  std::vector<ThresholdState> thresholds(kind.thresholds.size());
  ThresholdSet awaited;
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    thresholds[i].holds = truths[i];
    awaited[i] = !is_frozen && kind.RunFor(kind.thresholds[i].attribute) != nullptr;
  }

  std::vector<Event> ignored;
  for (int wakes = 0; wakes < kForecastWakes && awaited.any() && !copy.is_despawned; ++wakes) {
    const Micros wake = NextWake(copy);
    if (wake > kMaxTime) break;
    Advance(copy, wake, ignored);
    const ThresholdSet flipped = (copy.view().Truths() ^ truths) & awaited;
    for (std::size_t i = 0; i < thresholds.size(); ++i) {
      if (flipped[i]) thresholds[i].flips_in = wake - start;
    }
    awaited &= ~flipped;
  }
  return thresholds;
}

EntityInfo Describe(const WorldImpl& world, EntityId id, EntityReader& reader) {
  const ConstEntity entity = world.entities[id];
  const Archetype& kind = entity.kind();
  MutableEntity copy = reader.Copy(entity);
  const EntityView state = copy.view();
  const bool is_frozen = IsFrozen(entity.cohort);
  EntityInfo info{.id = id,
                  .key = world.entities.keys().Of(id),
                  .kind = &kind,
                  .tier = entity.cohort.tier,
                  .pin = world.lod.PinOf(kind, id),
                  .position = state.row.position(),
                  .pending = is_frozen ? 0 : world.time - state.updated_at};
  info.attributes.reserve(kind.initial.size());
  for (Slot slot = 0; slot < kind.initial.size(); ++slot)
    info.attributes.push_back(state.Value(slot));
  info.rules.reserve(kind.rules.size());
  for (const Rule& rule : kind.rules) {
    const double rate = is_frozen ? 0 : WithoutNegativeZero(state.Rate(rule));
    info.rules.push_back({rule.target, rate, state.Remainder(rule)});
  }
  for (const auto& [effect, strength, ends_at] : copy.active_effects()) {
    info.effects.push_back({effect, strength});
    if (ends_at != kNever) info.effects.back().time_left = ends_at - state.updated_at;
  }
  info.thresholds = Forecast(copy, is_frozen);
  return info;
}

}  // namespace

Result<GetEntitiesResult> GetEntities(const World& world, const GetEntitiesQuery& query) {
  const WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(Targets targets,
                            FindTargets(impl.entities, query.ids, query.keys, query.skip_missing));
  GetEntitiesResult result{.skipped = std::move(targets.skipped)};
  EntityReader reader(impl, query.projected);
  for (const EntityId id : targets.ids) {
    if (id != kMissing) result.entities.push_back(Describe(impl, id, reader));
  }
  return result;
}

}  // namespace tickwell
