// Makes many pulses at once. While no test flips, a pulse only adds to some cells. Decimal amounts
// add up to exactly what one multiplication in millionths gives (see Tidy), and others are added in
// a tight loop. The result has the same bits as one write for each pulse.
#pragma once

#include "engine/entity/mutable_entity.h"
#include "engine/entity/work_budget.h"
#include "engine/types.h"

namespace tickwell {

// Makes pulses that come before `end`, for as long as they surely flip no test, and takes the
// entity to the last of them. Its tests must have just been checked, and nothing but pulses may cut
// it before `end`. Returns the cost, which is 0 if it made none.
Cost MakePulseSeries(MutableEntity& entity, Micros end);

}  // namespace tickwell
