#include "calls/world_state.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::calls {

Status HandlePause(WorldState& state, const v1::PauseRequest& /*request*/,
                   v1::PauseResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  state.world.paused = true;
  return {};
}

}  // namespace tickwell::calls
