#include "engine/operations/forecast.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "engine/entity/advance.h"
#include "engine/limits.h"
#include "engine/storage/entity_access.h"
#include "engine/storage/schedule.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// Brings `end` forward to where the first of the chunk's entities has had its last cut.
void EndBeforeLastCut(const WorldImpl& world, const Cohort& cohort, const Chunk& chunk,
                      Micros& end) {
  EntityRecord scratch;
  std::vector<Event> events;
  for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
    if (chunk.rows[row].time(*cohort.kind->wake_column) > end) continue;
    MutableEntity entity = CopyToScratch({cohort, chunk, row}, world.entities.effects(), scratch);
    events.clear();
    Advance(entity, end, events);
    const auto last_cut = std::ranges::find(events, EventType::kOutOfCuts, &Event::type);
    // No frame can help one that runs out within the time that it is owed already.
    if (last_cut != events.end() && last_cut->time > world.time) end = last_cut->time;
  }
}

}  // namespace

Micros LongestExactFrame(const WorldImpl& world, Micros wanted) {
  Micros end = world.time + wanted;
  for (const Cohort& cohort : world.entities.cohorts()) {
    const bool can_run_out = std::ranges::any_of(cohort.kind->thresholds, &Threshold::Acts);
    if (!can_run_out || !cohort.kind->wake_column || !IsDue(cohort, {world.time, end})) continue;
    for (const Chunk& chunk : cohort.chunks) EndBeforeLastCut(world, cohort, chunk, end);
  }
  return end - world.time;
}

Micros NextChangeOfValues(const ConstEntity& entity) {
  const EntityView state{entity.kind(), entity.row(), entity.updated_at()};
  Micros next = kNever;
  for (const Rule& rule : state.kind.rules) {
    const Run run = state.PresentRun(rule);
    // A run moves one way only.
    if (run.ValueAt(kMaxTime) == state.Value(rule.target)) continue;
    const Micros wait = rule.interval > 0 ? rule.interval - run.RemainderAt(state.updated_at) : 1;
    next = std::min(next, state.updated_at + wait);
  }
  return next;
}

}  // namespace tickwell
