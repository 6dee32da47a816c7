#pragma once

#include <chrono>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/area.pb.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/cluster.pb.h"
#include "tickwell/v1/copies.pb.h"
#include "tickwell/v1/forecast.pb.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/survey.pb.h"
#include "tickwell/v1/transfer.pb.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell {

// Certificates and keys, as the text of their PEM files.
struct ClientTls {
  std::string ca;  // That the server's certificate must come from. Empty means the system's.
  // For a server that asks for them.
  std::string certificate;
  std::string key;
};

struct ClientOptions {
  // HOST:PORT, or several of a cluster's nodes with commas. When one fails, the next is tried.
  std::string address = "127.0.0.1:7420";
  // For each call. A change that runs out of time may still be carried out.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
  // How long to go on trying when the connection is lost. A change gets a request id if it has
  // none, so it is applied once however often it is sent. A server that has never answered is not
  // waited for.
  std::chrono::milliseconds retry_for = std::chrono::seconds(10);
  // A bearer token. Without `tls` it is sent in the clear.
  std::string token;
  std::optional<ClientTls> tls;
};

// Calls a Tickwell server and waits for its replies. The .proto files document the calls. Threads
// may share a client, and the small changes that they make at the same time then share calls.
//
//   Client client({.address = "127.0.0.1:7420"});
//   v1::SpawnRequest request;
//   request.set_entity_config("villager");
//   Result<v1::SpawnResponse> reply = client.Spawn(request);
class Client {
 public:
  // Connects on the first call, and again after a lost connection.
  explicit Client(ClientOptions options = {});

  Result<v1::CreateWorldResponse> CreateWorld(const v1::CreateWorldRequest& request) const;
  Result<v1::UpdateConfigResponse> UpdateConfig(const v1::UpdateConfigRequest& request) const;
  Result<v1::DeleteWorldResponse> DeleteWorld(const v1::DeleteWorldRequest& request) const;
  Result<v1::ForkWorldResponse> ForkWorld(const v1::ForkWorldRequest& request) const;
  Result<v1::ListWorldsResponse> ListWorlds(const v1::ListWorldsRequest& request) const;
  Result<v1::ListNodesResponse> ListNodes(const v1::ListNodesRequest& request) const;
  Result<v1::MigrateWorldResponse> MigrateWorld(const v1::MigrateWorldRequest& request) const;
  Result<v1::GetWorldResponse> GetWorld(const v1::GetWorldRequest& request) const;
  Result<v1::SpawnResponse> Spawn(const v1::SpawnRequest& request) const;
  Result<v1::DespawnResponse> Despawn(const v1::DespawnRequest& request) const;
  Result<v1::ModifyResponse> Modify(const v1::ModifyRequest& request) const;
  Result<v1::MoveResponse> Move(const v1::MoveRequest& request) const;
  Result<v1::WalkResponse> Walk(const v1::WalkRequest& request) const;
  Result<v1::ExportEntitiesResponse> ExportEntities(const v1::ExportEntitiesRequest& request) const;
  Result<v1::ImportEntitiesResponse> ImportEntities(const v1::ImportEntitiesRequest& request) const;
  Result<v1::UpdateViewersResponse> UpdateViewers(const v1::UpdateViewersRequest& request) const;
  Result<v1::PinLodResponse> PinLod(const v1::PinLodRequest& request) const;
  Result<v1::StepResponse> Step(const v1::StepRequest& request) const;
  Result<v1::FastForwardResponse> FastForward(const v1::FastForwardRequest& request) const;
  Result<v1::PauseResponse> Pause(const v1::PauseRequest& request) const;
  Result<v1::ResumeResponse> Resume(const v1::ResumeRequest& request) const;
  Result<v1::SetClockResponse> SetClock(const v1::SetClockRequest& request) const;
  Result<v1::ApplyResponse> Apply(const v1::ApplyRequest& request) const;
  Result<v1::ApplyEachResponse> ApplyEach(v1::ApplyEachRequest request) const;
  Result<v1::ScheduleResponse> Schedule(const v1::ScheduleRequest& request) const;
  Result<v1::ListScheduledResponse> ListScheduled(const v1::ListScheduledRequest& request) const;
  Result<v1::RewindResponse> Rewind(const v1::RewindRequest& request) const;
  Result<v1::GetEntitiesResponse> GetEntities(const v1::GetEntitiesRequest& request) const;
  Result<v1::QueryResponse> Query(const v1::QueryRequest& request) const;
  Result<v1::ForecastResponse> Forecast(const v1::ForecastRequest& request) const;
  Result<v1::ListEventsResponse> ListEvents(const v1::ListEventsRequest& request) const;
  Result<v1::SurveyResponse> Survey(const v1::SurveyRequest& request) const;

  // Hands each page of a query to `on_page`, until the last or until that returns false.
  Status QueryPages(v1::QueryRequest request,
                    const std::function<bool(const v1::QueryResponse&)>& on_page) const;

  // Hands each message to `on_message` until that returns false. After a lost connection it resumes
  // where it was, without a gap or a repeat.
  Status Watch(v1::WatchRequest request,
               const std::function<bool(const v1::WatchResponse&)>& on_message) const;

  // The same for an area. After a lost connection it starts again, with a message that has `reset`,
  // so an AreaMirror that gets them all stays right. Another thread can end it through `stop`.
  Status WatchArea(const v1::WatchAreaRequest& request,
                   const std::function<bool(const v1::WatchAreaResponse&)>& on_message,
                   const std::stop_token& stop = {}) const;
  Status WatchAreas(const v1::WatchAreasRequest& request,
                    const std::function<bool(const v1::WatchAreasResponse&)>& on_message,
                    const std::stop_token& stop = {}) const;

  // Each hands the pieces of a file to `on_piece`, until the last or until that returns false. The
  // timeout does not apply, and once the pieces have begun, a lost connection ends the call.
  Status Snapshot(const v1::SnapshotRequest& request,
                  const std::function<bool(const v1::FilePiece&)>& on_piece) const;
  // Another thread can end it through `stop`, even while the world is idle.
  Status Record(const v1::RecordRequest& request,
                const std::function<bool(const v1::FilePiece&)>& on_piece,
                const std::stop_token& stop = {}) const;

  // Sends the snapshot or recording in `file`, in place of the request's `data`. Likewise without a
  // timeout. It is retried only if `file` can seek.
  Result<v1::RestoreResponse> Restore(v1::RestoreRequest request, std::istream& file) const;

 private:
  class Connection;

  std::shared_ptr<Connection> connection_;
};

}  // namespace tickwell
