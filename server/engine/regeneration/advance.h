// The update of one entity, in plain scalar code. It serves wakes, catch-up, tier changes and
// projection alike, and the column kernels must agree with it to the bit.
#pragma once

#include <vector>

#include "engine/event.h"
#include "engine/regeneration/subject.h"
#include "engine/units.h"

namespace tickwell {

// Consumes the subject's pending time up to `time`, or until a threshold despawns it. The update is
// cut wherever a rate changes, so that its result does not depend on how long it is.
void Advance(Subject& subject, Micros time, std::vector<Event>& events);

// When a threshold on one of its runs will next flip, or an effect end. Until then, Advance has
// nothing to do but for chained rules.
Micros NextWake(const Subject& subject);

// Discards the subject's pending time up to `time`, as if it had never passed.
void SkipTime(Subject& subject, Micros time);

}  // namespace tickwell
