#pragma once

#include <grpcpp/server_context.h>

#include <string>
#include <utility>

#include "calls/calls.h"
#include "host/host.h"
#include "rpc/grpc_status.h"
#include "rpc/reactors.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell::rpc {

// Hands each call to the host, and never blocks one of gRPC's threads.
class Service final : public v1::TickwellService::CallbackService {
 public:
  using Context = grpc::CallbackServerContext;
  using Reactor = grpc::ServerUnaryReactor;

  explicit Service(host::Host& host) : host_(host) {}

  Reactor* CreateWorld(Context* context, const v1::CreateWorldRequest* request,
                       v1::CreateWorldResponse* response) override {
    Reactor* reactor = context->DefaultReactor();
    host_.CreateWorld(*request, *response, Finisher(reactor));
    return reactor;
  }

  Reactor* DeleteWorld(Context* context, const v1::DeleteWorldRequest* request,
                       v1::DeleteWorldResponse* response) override {
    Reactor* reactor = context->DefaultReactor();
    host_.DeleteWorld(*request, *response, Finisher(reactor));
    return reactor;
  }

  Reactor* ListWorlds(Context* context, const v1::ListWorldsRequest* /*request*/,
                      v1::ListWorldsResponse* response) override {
    *response = host_.ListWorlds();
    Reactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  Reactor* GetWorld(Context* context, const v1::GetWorldRequest* request,
                    v1::GetWorldResponse* response) override {
    return Read(*context, *request, *response);
  }

  Reactor* GetEntities(Context* context, const v1::GetEntitiesRequest* request,
                       v1::GetEntitiesResponse* response) override {
    return Read(*context, *request, *response);
  }

  Reactor* Query(Context* context, const v1::QueryRequest* request,
                 v1::QueryResponse* response) override {
    return Read(*context, *request, *response);
  }

  Reactor* Spawn(Context* context, const v1::SpawnRequest* request,
                 v1::SpawnResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Despawn(Context* context, const v1::DespawnRequest* request,
                   v1::DespawnResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Modify(Context* context, const v1::ModifyRequest* request,
                  v1::ModifyResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Move(Context* context, const v1::MoveRequest* request,
                v1::MoveResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* UpdateViewers(Context* context, const v1::UpdateViewersRequest* request,
                         v1::UpdateViewersResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* PinLod(Context* context, const v1::PinLodRequest* request,
                  v1::PinLodResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Pause(Context* context, const v1::PauseRequest* request,
                 v1::PauseResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Resume(Context* context, const v1::ResumeRequest* request,
                  v1::ResumeResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* SetClock(Context* context, const v1::SetClockRequest* request,
                    v1::SetClockResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Step(Context* context, const v1::StepRequest* request,
                v1::StepResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* Apply(Context* context, const v1::ApplyRequest* request,
                 v1::ApplyResponse* response) override {
    return Change(*context, *request, *response);
  }

  Reactor* UpdateConfig(Context* context, const v1::UpdateConfigRequest* request,
                        v1::UpdateConfigResponse* response) override {
    return Change(*context, *request, *response);
  }

  grpc::ServerWriteReactor<v1::WatchResponse>* Watch(Context* /*context*/,
                                                     const v1::WatchRequest* request) override {
    return new WriteReactor<host::WatchStream, v1::WatchResponse>(host_.Watch(*request));
  }

  grpc::ServerWriteReactor<v1::SnapshotResponse>* Snapshot(
      Context* /*context*/, const v1::SnapshotRequest* request) override {
    return new WriteReactor<host::Download, v1::SnapshotResponse>(host_.Snapshot(*request));
  }

  grpc::ServerWriteReactor<v1::RecordResponse>* Record(Context* /*context*/,
                                                       const v1::RecordRequest* request) override {
    return new WriteReactor<host::Download, v1::RecordResponse>(host_.Record(*request));
  }

  grpc::ServerReadReactor<v1::RestoreRequest>* Restore(Context* /*context*/,
                                                       v1::RestoreResponse* response) override {
    return new RestoreReactor(host_.Restore(), *response);
  }

  Reactor* ForkWorld(Context* context, const v1::ForkWorldRequest* request,
                     v1::ForkWorldResponse* response) override {
    Reactor* reactor = context->DefaultReactor();
    host_.ForkWorld(*request, *response, Finisher(reactor));
    return reactor;
  }

 private:
  static host::Done Finisher(Reactor* reactor) {
    return [reactor](const Status& status) { reactor->Finish(ToGrpcStatus(status)); };
  }

  template <typename Request, typename Response>
  Reactor* Read(Context& context, const Request& request, Response& response) {
    return Submit(context, request.world(), calls::ReadJob(request, response));
  }

  template <typename Request, typename Response>
  Reactor* Change(Context& context, const Request& request, Response& response) {
    return Submit(context, request.world(), calls::ChangeJob(request, response));
  }

  Reactor* Submit(Context& context, const std::string& world, calls::Job job) {
    Reactor* reactor = context.DefaultReactor();
    host_.Submit(world, std::move(job), Finisher(reactor),
                 [&context] { return context.IsCancelled(); });
    return reactor;
  }

  host::Host& host_;
};

}  // namespace tickwell::rpc
