#include "engine/get_entities.h"

#include <cstddef>
#include <utility>

#include "engine/lod/schedule.h"
#include "engine/query/entity_reader.h"
#include "engine/regeneration/advance.h"

namespace tickwell {
namespace {

// How many flips and ends of effects ahead a forecast looks.
constexpr int kForecastWakes = 64;

// Lives the draft's future, from one wake to the next.
std::vector<ThresholdState> Forecast(Subject& draft, bool is_frozen) {
  const EntityTemplate& kind = draft.kind;
  const Micros start = draft.updated_at;
  const ThresholdSet truths = draft.state().Truths();
  std::vector<ThresholdState> thresholds(kind.thresholds.size());
  ThresholdSet awaited;
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    thresholds[i].holds = truths[i];
    awaited[i] = !is_frozen && kind.RunFor(kind.thresholds[i].attribute) != nullptr;
  }

  std::vector<Event> ignored;
  for (int wakes = 0; wakes < kForecastWakes && awaited.any() && !draft.is_despawned; ++wakes) {
    const Micros wake = NextWake(draft);
    if (wake > kMaxTime) break;
    Advance(draft, wake, ignored);
    const ThresholdSet flipped = (draft.state().Truths() ^ truths) & awaited;
    for (std::size_t i = 0; i < thresholds.size(); ++i) {
      if (flipped[i]) thresholds[i].flips_in = wake - start;
    }
    awaited &= ~flipped;
  }
  return thresholds;
}

EntityInfo Describe(const World& world, EntityId id, EntityReader& reader) {
  const ConstEntity entity = world.entities[id];
  const EntityTemplate& kind = entity.kind();
  Subject draft = reader.Copy(entity);
  const EntityState state = draft.state();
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
  for (const auto& [effect, strength, ends_at] : draft.active_effects()) {
    info.effects.push_back({effect, strength});
    if (ends_at != kNever) info.effects.back().time_left = ends_at - state.updated_at;
  }
  info.thresholds = Forecast(draft, is_frozen);
  return info;
}

}  // namespace

Result<GetEntitiesResult> GetEntities(const World& world, const GetEntitiesQuery& query) {
  TICKWELL_ASSIGN_OR_RETURN(Targets targets,
                            FindTargets(world.entities, query.ids, query.keys, query.skip_missing));
  GetEntitiesResult result{.skipped = std::move(targets.skipped)};
  EntityReader reader(world, query.projected);
  for (const EntityId id : targets.ids) {
    if (id != kMissing) result.entities.push_back(Describe(world, id, reader));
  }
  return result;
}

}  // namespace tickwell
