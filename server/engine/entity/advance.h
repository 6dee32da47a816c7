// The update of one entity, in plain scalar code. It serves wakes, catch-up, tier changes and
// projection alike, and the column kernels must agree with it to the bit.
#pragma once

#include <vector>

#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/units.h"

namespace tickwell {

// Consumes the entity's pending time up to `time`, or until a threshold despawns it. The update is
// cut wherever a rate changes, so that its result does not depend on how long it is.
void Advance(MutableEntity& entity, Micros time, std::vector<Event>& events);

// When a threshold on one of its runs will next flip, or an effect end. Until then, Advance has
// nothing to do but for chained rules.
Micros NextWake(const MutableEntity& entity);

// Fills in the stamp and the wake time, which follow from the rest of a row.
void SetDerivedCells(const MutableEntity& entity);

// Discards the entity's pending time up to `time`, as if it had never passed.
void SkipTime(MutableEntity& entity, Micros time);

}  // namespace tickwell
