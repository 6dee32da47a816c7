// Turns each request about a world into a job. The request and the response must outlive it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "engine/buffers.h"
#include "engine/status.h"
#include "host/job.h"
#include "host/world_state.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/changes.h"
#include "wire/reads.h"
#include "wire/reply_room.h"

namespace tickwell::host {

Status Read(const WorldState& state, const v1::GetWorldRequest& request,
            v1::GetWorldResponse& response);
Status Change(WorldState& state, const v1::PauseRequest& request, v1::PauseResponse& response,
              wire::ReplyRoom& room);
Status Change(WorldState& state, const v1::ResumeRequest& request, v1::ResumeResponse& response,
              wire::ReplyRoom& room);
Status Change(WorldState& state, const v1::SetClockRequest& request, v1::SetClockResponse& response,
              wire::ReplyRoom& room);

// The other calls need only the simulation.
template <typename Request, typename Response>
Status Read(const WorldState& state, const Request& request, Response& response) {
  return wire::Read(state.world, request, response);
}

template <typename Request, typename Response>
Status Change(WorldState& state, const Request& request, Response& response,
              wire::ReplyRoom& room) {
  return wire::Change(state.world, request, response, room);
}

template <typename Request, typename Response>
Job ReadJob(const Request& request, Response& response) {
  return [&](const WorldState& state) {
    *response.mutable_header() = state.Header();
    return Read(state, request, response);
  };
}

// Wraps the job of a change: it is not run for a repeat of an earlier request, and its reply gets
// the header.
template <typename Request, typename Response>
Job Once(const Request& request, Response& response, Job job) {
  return [&request, &response, job = std::move(job), has_begun = false](WorldState& state) mutable {
    const std::string& id = request.request_id();
    std::optional<Status> outcome;
    if (!std::exchange(has_begun, true)) outcome = state.requests.Recall(id, request, response);
    if (outcome) return outcome;
    outcome = job(state);
    if (!outcome) return outcome;
    *response.mutable_header() = state.Header();
    state.requests.Remember(id, request, *outcome, response);
    return outcome;
  };
}

template <typename Request, typename Response>
Job ChangeJob(const Request& request, Response& response) {
  return Once(request, response, [&](WorldState& state) -> Status {
    // Not every change replaces the events of the one before.
    Recycle(state.world.events);
    wire::ReplyRoom room;
    TICKWELL_RETURN_IF_ERROR(Change(state, request, response, room));
    ++state.sequence;
    state.Publish(state.world.events);
    return {};
  });
}

// Says whether the caller has stopped waiting.
using IsAbandoned = std::function<bool()>;

Job StepJob(const v1::StepRequest& request, v1::StepResponse& response,
            IsAbandoned is_abandoned = {});
Job ApplyJob(const v1::ApplyRequest& request, v1::ApplyResponse& response,
             IsAbandoned is_abandoned = {});
Job UpdateConfigJob(const v1::UpdateConfigRequest& request, v1::UpdateConfigResponse& response);

}  // namespace tickwell::host
