// What each request does to a world. Live calls, recovery and replay all go through these jobs.
#pragma once

#include <functional>
#include <optional>

#include "calls/world_state.h"
#include "engine/buffers.h"
#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/changes.h"
#include "wire/reads.h"
#include "wire/reply_room.h"

namespace tickwell::calls {

// Carries out one call, whose request and response must outlive it. If it leaves a step running,
// the call lasts until that ends (see frames.h), and no other job may run in between.
using Job = std::function<Status(WorldState&)>;

Status Read(WorldState& state, const v1::GetWorldRequest& request, v1::GetWorldResponse& response);
Status Change(WorldState& state, const v1::PauseRequest& request, v1::PauseResponse& response,
              wire::ReplyRoom& room);
Status Change(WorldState& state, const v1::ResumeRequest& request, v1::ResumeResponse& response,
              wire::ReplyRoom& room);
Status Change(WorldState& state, const v1::SetClockRequest& request, v1::SetClockResponse& response,
              wire::ReplyRoom& room);
Status Change(WorldState& state, const v1::StepRequest& request, v1::StepResponse& response,
              wire::ReplyRoom& room);

// The other calls need only the simulation.
template <typename Request, typename Response>
Status Read(WorldState& state, const Request& request, Response& response) {
  return wire::Read(state.world, request, response);
}

template <typename Request, typename Response>
Status Change(WorldState& state, const Request& request, Response& response,
              wire::ReplyRoom& room) {
  return wire::Change(state.world, request, response, room);
}

template <typename Request, typename Response>
Job ReadJob(const Request& request, Response& response) {
  return [&](WorldState& state) {
    *response.mutable_header() = state.Header();
    TICKWELL_RETURN_IF_ERROR(state.Admit(request));
    return Read(state, request, response);
  };
}

// Wraps the job of a change: it is not run for a repeat of an earlier request, it is recorded, and
// its reply gets the header.
template <typename Request, typename Response>
Job Once(const Request& request, Response& response, Job job) {
  return [&request, &response, job = std::move(job)](WorldState& state) -> Status {
    if (auto earlier = state.requests.Recall(request.request_id(), request, response))
      return *earlier;
    TICKWELL_RETURN_IF_ERROR(state.refusal_of_changes);
    TICKWELL_RETURN_IF_ERROR(job(state));
    state.recorder.NoteChange(request, state.world);
    const auto finish = [&request, &response](WorldState& ended, const Status& outcome) {
      *response.mutable_header() = ended.Header();
      ended.requests.Remember(request.request_id(), request, outcome, response);
    };
    if (state.step) {
      state.step->on_end = finish;
    } else {
      finish(state, {});
    }
    return {};
  };
}

template <typename Request, typename Response>
Job ChangeJob(const Request& request, Response& response) {
  return Once(request, response, [&](WorldState& state) -> Status {
    TICKWELL_RETURN_IF_ERROR(state.Admit(request));
    // Not every change replaces the events of the one before.
    Recycle(state.world.events);
    state.LimitEvents();
    wire::ReplyRoom room;
    TICKWELL_RETURN_IF_ERROR(Change(state, request, response, room));
    ++state.sequence;
    state.Publish(state.world.events);
    return {};
  });
}

Job ChangeJob(const v1::ApplyRequest& request, v1::ApplyResponse& response);
Job ChangeJob(const v1::UpdateConfigRequest& request, v1::UpdateConfigResponse& response);

}  // namespace tickwell::calls
