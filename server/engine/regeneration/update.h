// The update of one entity, in plain scalar code. It serves wakes, catch-up, tier changes and
// projection alike, and the column kernels must agree with it to the bit.
#pragma once

#include <vector>

#include "engine/entity_template.h"
#include "engine/event.h"
#include "engine/storage/entity.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// Applies the rules for the time between two updates. Only chained rules have cells to change.
void ApplyRules(const EntityTemplate& kind, Row row, Micros from, Micros to);

// Consumes the entity's pending time up to `time`, and appends an event for each threshold that
// flips, at most one each. The events' `tick` is left to the caller.
void UpdateEntity(const Entity& entity, Micros time, std::vector<Event>& events);

// Works out when a threshold on one of the entity's runs will next flip.
void ScheduleWake(const Entity& entity, Micros updated_at);

// Discards the entity's pending time up to `time`, as if it had never passed.
void SkipTime(const Entity& entity, Micros time);

}  // namespace tickwell
