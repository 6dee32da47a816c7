#pragma once

#include <string>
#include <vector>

#include "calls/world_state.h"
#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/forecast.pb.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/transfer.pb.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/reply_capacity.h"

namespace tickwell::calls {

// A handler fills in all of its reply but the header. One that refuses must have changed nothing.
template <typename Request, typename Response>
using ReadHandler = Status(WorldState&, const Request&, Response&);
template <typename Request, typename Response>
using ChangeHandler = Status(WorldState&, const Request&, Response&, wire::ReplyCapacity&);

// Defined in the files `*_handlers.cpp`.
ReadHandler<v1::GetWorldRequest, v1::GetWorldResponse> HandleGetWorld;
ReadHandler<v1::GetEntitiesRequest, v1::GetEntitiesResponse> HandleGetEntities;
ReadHandler<v1::QueryRequest, v1::QueryResponse> HandleQuery;
ReadHandler<v1::ForecastRequest, v1::ForecastResponse> HandleForecast;
ReadHandler<v1::ListEventsRequest, v1::ListEventsResponse> HandleListEvents;
ReadHandler<v1::ListScheduledRequest, v1::ListScheduledResponse> HandleListScheduled;
ChangeHandler<v1::SpawnRequest, v1::SpawnResponse> HandleSpawn;
ChangeHandler<v1::DespawnRequest, v1::DespawnResponse> HandleDespawn;
ChangeHandler<v1::ModifyRequest, v1::ModifyResponse> HandleModify;
ChangeHandler<v1::MoveRequest, v1::MoveResponse> HandleMove;
ChangeHandler<v1::WalkRequest, v1::WalkResponse> HandleWalk;
ChangeHandler<v1::ExportEntitiesRequest, v1::ExportEntitiesResponse> HandleExportEntities;
ChangeHandler<v1::ImportEntitiesRequest, v1::ImportEntitiesResponse> HandleImportEntities;
ChangeHandler<v1::UpdateViewersRequest, v1::UpdateViewersResponse> HandleUpdateViewers;
ChangeHandler<v1::PinLodRequest, v1::PinLodResponse> HandlePinLod;
ChangeHandler<v1::StepRequest, v1::StepResponse> HandleStep;
ChangeHandler<v1::FastForwardRequest, v1::FastForwardResponse> HandleFastForward;
ChangeHandler<v1::PauseRequest, v1::PauseResponse> HandlePause;
ChangeHandler<v1::ResumeRequest, v1::ResumeResponse> HandleResume;
ChangeHandler<v1::SetClockRequest, v1::SetClockResponse> HandleSetClock;
ChangeHandler<v1::ApplyRequest, v1::ApplyResponse> HandleApply;
ChangeHandler<v1::UpdateConfigRequest, v1::UpdateConfigResponse> HandleUpdateConfig;
ChangeHandler<v1::ScheduleRequest, v1::ScheduleResponse> HandleSchedule;
ChangeHandler<v1::RewindRequest, v1::RewindResponse> HandleRewind;

struct ScheduledOutcome {
  std::vector<Event> events;
  std::vector<v1::RecordedRefusal> by_limits;
};

// Runs what is scheduled for the next tick. It fails only if its slice does, and the caller must
// then take it back.
Result<ScheduledOutcome> RunScheduled(WorldState& state);

using Commands = google::protobuf::RepeatedPtrField<v1::Command>;

// Makes the commands as one transaction, and appends their events.
Status RunWithoutReply(WorldState& state, const Commands& commands, std::vector<Event>& events);
Status CheckCommandCount(const Commands& commands);

// What HandleApply would return. It changes nothing.
Status RehearseApply(WorldState& state, const v1::ApplyRequest& request);

// Refuses a command that may not stand in a batch for this world.
Status CheckPartOfBatch(const google::protobuf::Message& request, const std::string& world);

}  // namespace tickwell::calls
