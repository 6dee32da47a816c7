#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell {

struct ClientOptions {
  std::string address = "127.0.0.1:7420";
  // For each call. A change that runs out of time may still be carried out.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
  // How long to go on trying when the connection is lost. A change gets a request id if it has
  // none, so it is applied once however often it is sent. A server that has never answered is not
  // waited for.
  std::chrono::milliseconds retry_for = std::chrono::seconds(10);
};

// Calls a Tickwell server and waits for its replies. The .proto files document the calls. Threads
// may share a client.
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
  Result<v1::ListWorldsResponse> ListWorlds(const v1::ListWorldsRequest& request) const;
  Result<v1::GetWorldResponse> GetWorld(const v1::GetWorldRequest& request) const;
  Result<v1::SpawnResponse> Spawn(const v1::SpawnRequest& request) const;
  Result<v1::DespawnResponse> Despawn(const v1::DespawnRequest& request) const;
  Result<v1::ModifyResponse> Modify(const v1::ModifyRequest& request) const;
  Result<v1::MoveResponse> Move(const v1::MoveRequest& request) const;
  Result<v1::UpdateViewersResponse> UpdateViewers(const v1::UpdateViewersRequest& request) const;
  Result<v1::PinLodResponse> PinLod(const v1::PinLodRequest& request) const;
  Result<v1::StepResponse> Step(const v1::StepRequest& request) const;
  Result<v1::PauseResponse> Pause(const v1::PauseRequest& request) const;
  Result<v1::ResumeResponse> Resume(const v1::ResumeRequest& request) const;
  Result<v1::SetClockResponse> SetClock(const v1::SetClockRequest& request) const;
  Result<v1::ApplyResponse> Apply(const v1::ApplyRequest& request) const;
  Result<v1::GetEntitiesResponse> GetEntities(const v1::GetEntitiesRequest& request) const;
  Result<v1::QueryResponse> Query(const v1::QueryRequest& request) const;

  // Hands each page of a query to `on_page`, until the last or until that returns false.
  Status QueryPages(v1::QueryRequest request,
                    const std::function<bool(const v1::QueryResponse&)>& on_page) const;

  // Hands each message to `on_message` until that returns false. After a lost connection it resumes
  // where it was, without a gap or a repeat.
  Status Watch(v1::WatchRequest request,
               const std::function<bool(const v1::WatchResponse&)>& on_message) const;

 private:
  class Connection;

  std::shared_ptr<Connection> connection_;
};

}  // namespace tickwell
