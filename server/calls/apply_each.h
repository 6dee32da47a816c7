#pragma once

#include "calls/world_state.h"
#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell::calls {

// Runs each transaction as a call of Apply, with a sequence and a record of its own, so that
// recovery and replay need not know of ApplyEach. If the outcome IsUnfinished, call it again with
// the same response: it goes on after the transactions that have their results.
Status RunEach(WorldState& state, const v1::ApplyEachRequest& request,
               v1::ApplyEachResponse& response);

}  // namespace tickwell::calls
