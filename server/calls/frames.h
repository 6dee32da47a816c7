// Running a world's frames one at a time, so that whoever drives it has control in between.
#pragma once

#include "calls/world_state.h"
#include "engine/status.h"
#include "engine/units.h"

namespace tickwell::calls {

// Does a slice of the work that can be done ahead of the running step's next frame. Returns whether
// that frame is now quick to run. Skipping this changes no result.
bool PrepareStepFrame(WorldState& state);

// Runs the next frame of the running step, and ends the step if that was its last.
void RunStepFrame(WorldState& state);

// Ends the running step early. Returns the outcome of its call.
Status CancelStep(WorldState& state);

// Runs one frame with a sequence of its own. `delta` must not take the world past kMaxTime.
void RunRealTimeFrame(WorldState& state, Micros delta);

}  // namespace tickwell::calls
