// Turns each request about a world into a job. The request and the response must outlive it.
#pragma once

#include <functional>
#include <optional>

#include "engine/status.h"
#include "host/job.h"
#include "host/world_state.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/changes.h"
#include "wire/reads.h"

namespace tickwell::host {

Status Read(const WorldState& state, const v1::GetWorldRequest& request,
            v1::GetWorldResponse& response);
Status Change(WorldState& state, const v1::PauseRequest& request, v1::PauseResponse& response);
Status Change(WorldState& state, const v1::ResumeRequest& request, v1::ResumeResponse& response);
Status Change(WorldState& state, const v1::SetClockRequest& request,
              v1::SetClockResponse& response);

// The other calls need only the simulation.
template <typename Request, typename Response>
Status Read(const WorldState& state, const Request& request, Response& response) {
  return wire::Read(state.world, request, response);
}

template <typename Request, typename Response>
Status Change(WorldState& state, const Request& request, Response& response) {
  return wire::Change(state.world, request, response);
}

template <typename Request, typename Response>
Job ReadJob(const Request& request, Response& response) {
  return [&](const WorldState& state) {
    *response.mutable_header() = state.Header();
    return Read(state, request, response);
  };
}

template <typename Request, typename Response>
Job ChangeJob(const Request& request, Response& response) {
  return [&](WorldState& state) -> Status {
    TICKWELL_RETURN_IF_ERROR(Change(state, request, response));
    ++state.sequence;
    *response.mutable_header() = state.Header();
    return {};
  };
}

// `is_abandoned` says whether the caller has stopped waiting.
Job StepJob(
    const v1::StepRequest& request, v1::StepResponse& response,
    std::function<bool()> is_abandoned = [] { return false; });

}  // namespace tickwell::host
