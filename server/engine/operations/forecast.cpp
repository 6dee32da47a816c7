#include "engine/queries.h"

#include <algorithm>
#include <utility>

#include "common/refusals.h"
#include "engine/base/event_list.h"
#include "engine/commands.h"
#include "engine/entity/advance.h"
#include "engine/operations/lookahead.h"
#include "engine/query/selection.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// From the present to the end of the first `count` steps.
Micros DurationOfSteps(const World& world, const StepCommand& steps, std::uint32_t count) {
  return steps.delta ? *steps.delta * count
                     : DurationOfFrames(world.tick_rate(), world.tick(), count);
}

Status CheckSteps(const World& world, const StepCommand& steps) {
  Problems problems;
  if (steps.delta) CheckDuration(problems, FieldPath("step"), *steps.delta);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  if (DurationOfSteps(world, steps, 1) <= (kMaxTime - world.time()) / steps.frames) return {};
  return ResourceExhausted("steps: they would pass the world's limit of 100 years; look less far");
}

class Forecaster {
 public:
  Forecaster(const World& world, const StepCommand& steps, std::vector<Slot> slots,
             ForecastSink& sink)
      : world_(world), steps_(steps), slots_(std::move(slots)), sink_(sink) {}

  Status Run(EntityId id) {
    const ConstEntity entity = world_.impl().entities[id];
    MutableEntity copy = CopyToScratch(entity, scratch_);
    if (IsFrozen(entity.cohort)) SkipTime(copy, world_.time());
    key_ = world_.impl().entities.keys().Of(id);
    std::vector<ValueColumn> columns;
    for (const Slot slot : entity.archetype().has_attributes ? slots_ : std::span<const Slot>())
      columns.push_back({.slot = slot});

    PositionColumns positions;
    sink_.BeginEntity(id, key_);
    if (IsFrozen(entity.cohort)) sink_.NoteFrozen();
    for (std::uint32_t step = 1; step <= steps_.frames; ++step) {
      TICKWELL_RETURN_IF_ERROR(RunStep(copy, step));
      for (auto& [slot, values] : columns) values.push_back(copy.view().Value(slot));
      if (!copy.archetype.movement) continue;
      for (std::size_t axis = 0; const double coordinate : copy.PresentPosition())
        positions[axis++].push_back(coordinate);
    }
    if (copy.archetype.movement) sink_.AddPositions(positions);
    sink_.EndEntity(columns);
    return {};
  }

 private:
  Status RunStep(MutableEntity& copy, std::uint32_t step) {
    const WorldImpl& world = world_.impl();
    const Micros span = DurationOfSteps(world_, steps_, step);
    const Micros interval = SamplingInterval(copy.archetype, span, world_.tick_rate());
    events_.clear();
    EventFolder folder(Update::kMaxWholeEvents);
    while (copy.updated_at < world.time + span && !copy.is_despawned) {
      const Micros end =
          std::min(world.time + span, std::max(copy.updated_at, world.time) + interval);
      const std::size_t first_event = events_.size();
      for (Update update = world.checkpoints->Resume(copy, end, events_); !update.is_done();) {
        if (world.budget.Pay(update.RunPart())) continue;
        return ResourceExhausted(
            "steps: their pulses and cuts are past the limit of work in one call; look less far, "
            "or at fewer entities");
      }
      SortEvents(std::span(events_).subspan(first_event));
      folder.Fold(events_, first_event);
    }
    FinishEventsOfCopy(events_, world_.tick() + step, key_, copy.PresentPosition(),
                       RaisedBy::kFrame);
    sink_.AddEvents(events_);
    return {};
  }

  const World& world_;
  StepCommand steps_;
  const std::vector<Slot> slots_;
  ForecastSink& sink_;
  EntityRecord scratch_;
  Name key_;
  std::vector<Event> events_;
};

}  // namespace

Result<Skipped> Forecast(const World& world, const ForecastQuery& query, ForecastSink& sink) {
  TICKWELL_RETURN_IF_ERROR(CheckSteps(world, query.steps));
  QuerySpec spec;
  if (!query.attributes.empty()) spec.attributes = query.attributes;
  TICKWELL_ASSIGN_OR_RETURN(Selection selection, ResolveQuery(world.impl(), spec));
  TICKWELL_ASSIGN_OR_RETURN(Targets targets, FindTargets(world.impl().entities, query.ids,
                                                         query.keys, query.skip_missing));
  TICKWELL_RETURN_IF_ERROR(PrepareCatchUps(world.impl(), targets.ids, world.impl().event_limit));
  Forecaster forecaster(world, query.steps, std::move(selection.slots), sink);
  for (const EntityId id : targets.ids) {
    if (id != kMissing) TICKWELL_RETURN_IF_ERROR(forecaster.Run(id));
  }
  return std::move(targets.skipped);
}

}  // namespace tickwell
