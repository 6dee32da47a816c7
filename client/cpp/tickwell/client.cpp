#include "tickwell/client.h"

#include <utility>

#include "tickwell/connection.h"

namespace tickwell {

using Stub = v1::TickwellService::Stub;

Client::Client(ClientOptions options)
    : connection_(std::make_shared<Connection>(std::move(options))) {}

Result<v1::CreateWorldResponse> Client::CreateWorld(const v1::CreateWorldRequest& request) const {
  return connection_->Change(&Stub::CreateWorld, request);
}

Result<v1::UpdateConfigResponse> Client::UpdateConfig(
    const v1::UpdateConfigRequest& request) const {
  return connection_->Change(&Stub::UpdateConfig, request);
}

Result<v1::DeleteWorldResponse> Client::DeleteWorld(const v1::DeleteWorldRequest& request) const {
  return connection_->Change(&Stub::DeleteWorld, request);
}

Result<v1::ForkWorldResponse> Client::ForkWorld(const v1::ForkWorldRequest& request) const {
  return connection_->Change(&Stub::ForkWorld, request);
}

Result<v1::ListWorldsResponse> Client::ListWorlds(const v1::ListWorldsRequest& request) const {
  return connection_->Call(&Stub::ListWorlds, request);
}

Result<v1::ListNodesResponse> Client::ListNodes(const v1::ListNodesRequest& request) const {
  return connection_->Call(&Stub::ListNodes, request);
}

Result<v1::MigrateWorldResponse> Client::MigrateWorld(
    const v1::MigrateWorldRequest& request) const {
  return connection_->Call(&Stub::MigrateWorld, request);
}

Result<v1::GetWorldResponse> Client::GetWorld(const v1::GetWorldRequest& request) const {
  return connection_->Call(&Stub::GetWorld, request);
}

Result<v1::SpawnResponse> Client::Spawn(const v1::SpawnRequest& request) const {
  return connection_->Gather(&Stub::Spawn, request, &v1::Command::mutable_spawn,
                             &v1::CommandResult::mutable_spawn);
}

Result<v1::DespawnResponse> Client::Despawn(const v1::DespawnRequest& request) const {
  return connection_->Gather(&Stub::Despawn, request, &v1::Command::mutable_despawn,
                             &v1::CommandResult::mutable_despawn);
}

Result<v1::ModifyResponse> Client::Modify(const v1::ModifyRequest& request) const {
  return connection_->Gather(&Stub::Modify, request, &v1::Command::mutable_modify,
                             &v1::CommandResult::mutable_modify);
}

Result<v1::MoveResponse> Client::Move(const v1::MoveRequest& request) const {
  return connection_->Gather(&Stub::Move, request, &v1::Command::mutable_move,
                             &v1::CommandResult::mutable_move);
}

Result<v1::WalkResponse> Client::Walk(const v1::WalkRequest& request) const {
  return connection_->Gather(&Stub::Walk, request, &v1::Command::mutable_walk,
                             &v1::CommandResult::mutable_walk);
}

Result<v1::ExportEntitiesResponse> Client::ExportEntities(
    const v1::ExportEntitiesRequest& request) const {
  return connection_->Change(&Stub::ExportEntities, request);
}

Result<v1::ImportEntitiesResponse> Client::ImportEntities(
    const v1::ImportEntitiesRequest& request) const {
  return connection_->Change(&Stub::ImportEntities, request);
}

Result<v1::UpdateViewersResponse> Client::UpdateViewers(
    const v1::UpdateViewersRequest& request) const {
  return connection_->Gather(&Stub::UpdateViewers, request, &v1::Command::mutable_update_viewers,
                             &v1::CommandResult::mutable_update_viewers);
}

Result<v1::PinLodResponse> Client::PinLod(const v1::PinLodRequest& request) const {
  return connection_->Gather(&Stub::PinLod, request, &v1::Command::mutable_pin_lod,
                             &v1::CommandResult::mutable_pin_lod);
}

Result<v1::StepResponse> Client::Step(const v1::StepRequest& request) const {
  return connection_->Change(&Stub::Step, request);
}

Result<v1::FastForwardResponse> Client::FastForward(const v1::FastForwardRequest& request) const {
  return connection_->Change(&Stub::FastForward, request);
}

Result<v1::PauseResponse> Client::Pause(const v1::PauseRequest& request) const {
  return connection_->Change(&Stub::Pause, request);
}

Result<v1::ResumeResponse> Client::Resume(const v1::ResumeRequest& request) const {
  return connection_->Change(&Stub::Resume, request);
}

Result<v1::ScheduleResponse> Client::Schedule(const v1::ScheduleRequest& request) const {
  return connection_->Change(&Stub::Schedule, request);
}

Result<v1::ListScheduledResponse> Client::ListScheduled(
    const v1::ListScheduledRequest& request) const {
  return connection_->Call(&Stub::ListScheduled, request);
}

Result<v1::RewindResponse> Client::Rewind(const v1::RewindRequest& request) const {
  return connection_->Change(&Stub::Rewind, request);
}

Result<v1::SetClockResponse> Client::SetClock(const v1::SetClockRequest& request) const {
  return connection_->Change(&Stub::SetClock, request);
}

Result<v1::ApplyResponse> Client::Apply(const v1::ApplyRequest& request) const {
  return connection_->Apply(request);
}

Result<v1::ApplyEachResponse> Client::ApplyEach(v1::ApplyEachRequest request) const {
  return connection_->ApplyEach(std::move(request));
}

Result<v1::GetEntitiesResponse> Client::GetEntities(const v1::GetEntitiesRequest& request) const {
  return connection_->Call(&Stub::GetEntities, request);
}

Result<v1::QueryResponse> Client::Query(const v1::QueryRequest& request) const {
  return connection_->Call(&Stub::Query, request);
}

Result<v1::ForecastResponse> Client::Forecast(const v1::ForecastRequest& request) const {
  return connection_->Call(&Stub::Forecast, request);
}

Result<v1::ListEventsResponse> Client::ListEvents(const v1::ListEventsRequest& request) const {
  return connection_->Call(&Stub::ListEvents, request);
}

Result<v1::SurveyResponse> Client::Survey(const v1::SurveyRequest& request) const {
  return connection_->Call(&Stub::Survey, request);
}

Status Client::QueryPages(v1::QueryRequest request,
                          const std::function<bool(const v1::QueryResponse&)>& on_page) const {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const v1::QueryResponse page, Query(request));
    if (!on_page(page) || page.next_page_token().empty()) return {};
    request.set_page_token(page.next_page_token());
  }
}

Status Client::Watch(v1::WatchRequest request,
                     const std::function<bool(const v1::WatchResponse&)>& on_message) const {
  return connection_->Watch(std::move(request), on_message);
}

Status Client::WatchArea(const v1::WatchAreaRequest& request,
                         const std::function<bool(const v1::WatchAreaResponse&)>& on_message,
                         const std::stop_token& stop) const {
  return connection_->Follow(&Stub::WatchArea, request, on_message, stop);
}

Status Client::WatchAreas(const v1::WatchAreasRequest& request,
                          const std::function<bool(const v1::WatchAreasResponse&)>& on_message,
                          const std::stop_token& stop) const {
  return connection_->Follow(&Stub::WatchAreas, request, on_message, stop);
}

Status Client::Snapshot(const v1::SnapshotRequest& request,
                        const std::function<bool(const v1::FilePiece&)>& on_piece) const {
  return connection_->Download(&Stub::Snapshot, request, on_piece, {});
}

Status Client::Record(const v1::RecordRequest& request,
                      const std::function<bool(const v1::FilePiece&)>& on_piece,
                      const std::stop_token& stop) const {
  return connection_->Download(&Stub::Record, request, on_piece, stop);
}

Result<v1::RestoreResponse> Client::Restore(v1::RestoreRequest request, std::istream& file) const {
  return connection_->Restore(std::move(request), file);
}

}  // namespace tickwell
