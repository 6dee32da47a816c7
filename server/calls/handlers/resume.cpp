#include "calls/handlers.h"

namespace tickwell::calls {

Status HandleResume(WorldState& state, const v1::ResumeRequest& /*request*/,
                    v1::ResumeResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  state.world.paused = false;
  return {};
}

}  // namespace tickwell::calls
