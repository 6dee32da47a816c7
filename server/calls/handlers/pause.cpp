#include "calls/handlers.h"

namespace tickwell::calls {

Status HandlePause(WorldState& state, const v1::PauseRequest& /*request*/,
                   v1::PauseResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  state.world.paused = true;
  return {};
}

}  // namespace tickwell::calls
