#pragma once

#include <google/protobuf/message.h>

#include <utility>

#include "calls/world_state.h"
#include "engine/status.h"
#include "tickwell/v1/config.pb.h"

namespace tickwell::cli {

// A world in this process, on the manual clock, that takes the calls which a server would.
class LocalWorld {
 public:
  explicit LocalWorld(calls::WorldState state) : state_(std::move(state)) {}
  static Result<LocalWorld> Create(const v1::WorldConfig& config);

  // The call must have a handler in the table of calls.
  Status Call(const google::protobuf::Message& request, google::protobuf::Message& response);
  template <typename Response>
  Result<Response> Call(const google::protobuf::Message& request) {
    Response response;
    TICKWELL_RETURN_IF_ERROR(Call(request, response));
    return response;
  }

  // Lets time pass, to the values that frames at the tick rate would give. Then no entity is owed
  // any.
  Status Wait(Micros duration);

  const calls::WorldState& state() const { return state_; }

 private:
  // Runs frames at the tick rate until one reaches `until`. Only `end` cuts a frame short.
  Status RunEveryFrame(Micros until, Micros end);

  calls::WorldState state_;
};

}  // namespace tickwell::cli
