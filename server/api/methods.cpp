#include "api/methods.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "api/host_exchanges.h"
#include "api/reflection.h"
#include "calls/calls.h"
#include "tickwell/v1/cluster.pb.h"

namespace tickwell::api {
namespace {

// A method is named after its request. `open` gets the envelope's messages with their own types.
template <typename Request, typename Response, typename Open>
Method Define(Role role, Shape shape, Open open) {
  const std::string& name = Request::descriptor()->name();
  return {PathOf(name.substr(0, name.rfind("Request"))),
          role,
          shape,
          &Request::default_instance(),
          &Response::default_instance(),
          [open](host::Host& host, Envelope& envelope) -> Opened {
            return open(host, envelope, RequestIn<Request>(envelope),
                        ResponseIn<Response>(envelope));
          }};
}

host::IsAbandoned HasLeft(const Envelope& envelope) {
  return [&envelope] { return envelope.is_cancelled.load(); };
}

Opened Submit(host::Host& host, Envelope& envelope, calls::Job job) {
  return AnswerOnce([&host, &envelope, job = std::move(job)](const host::Done& done) {
    const auto checked = [&envelope, job](calls::WorldState& state) {
      TICKWELL_RETURN_IF_ERROR(envelope.check_client());
      TICKWELL_RETURN_IF_ERROR(job(state));
      return envelope.count_response();
    };
    host.Submit(envelope.world, checked, done, HasLeft(envelope));
  });
}

template <typename Request, typename Response>
Method Read() {
  return Define<Request, Response>(
      Role::kRead, Shape::kUnary,
      [](host::Host& host, Envelope& envelope, const Request& request, Response& response) {
        return Submit(host, envelope, calls::ReadJob(request, response));
      });
}

template <typename Request, typename Response>
Method Change(Role role = Role::kWrite) {
  return Define<Request, Response>(
      role, Shape::kUnary,
      [](host::Host& host, Envelope& envelope, const Request& request, Response& response) {
        return Submit(host, envelope, calls::ChangeJob(request, response));
      });
}

template <typename Request, typename Response>
Method Lifetime(void (host::Host::*call)(const Request&, Response&, host::Done)) {
  return Define<Request, Response>(
      Role::kAdmin, Shape::kUnary,
      [call](host::Host& host, Envelope& /*envelope*/, const Request& request, Response& response) {
        return AnswerOnce(
            [&, call](const host::Done& done) { (host.*call)(request, response, done); });
      });
}

template <typename Request, typename Response>
Method Abandonable(Role role, void (host::Host::*call)(const Request&, Response&, host::Done,
                                                       host::IsAbandoned)) {
  return Define<Request, Response>(
      role, Shape::kUnary,
      [call](host::Host& host, Envelope& envelope, const Request& request, Response& response) {
        return AnswerOnce([&, call](const host::Done& done) {
          (host.*call)(request, response, done, HasLeft(envelope));
        });
      });
}

template <typename Response, typename Request, typename Stream>
Method Streamed(Shape shape, Result<std::shared_ptr<Stream>> (host::Host::*call)(const Request&)) {
  return Define<Request, Response>(
      Role::kRead, shape,
      [call](host::Host& host, Envelope& /*envelope*/, const Request& request,
             Response& response) -> Opened {
        TICKWELL_ASSIGN_OR_RETURN(auto stream, (host.*call)(request));
        return Opened(
            std::make_shared<StreamExchange<Stream, Response>>(std::move(stream), response));
      });
}

Opened ListWorlds(host::Host& host, Envelope& envelope, const v1::ListWorldsRequest& /*request*/,
                  v1::ListWorldsResponse& response) {
  const v1::ListWorldsResponse all = host.ListWorlds();
  for (const v1::WorldSummary& world : all.worlds()) {
    if (envelope.rights->Covers(world.name())) *response.add_worlds() = world;
  }
  return AnswerOnce([](const host::Done& done) { done({}); });
}

Opened Restore(host::Host& host, Envelope& envelope, const v1::RestoreRequest& request,
               v1::RestoreResponse& response) {
  return {std::make_shared<RestoreExchange>(host.Restore(), envelope, request, response)};
}

// A cluster's router answers these itself.
template <typename Request, typename Response>
Method OfCluster(Role role) {
  return Define<Request, Response>(role, Shape::kUnary, [](auto&&...) {
    return Status(StatusCode::kFailedPrecondition,
                  "this server is in no cluster; start it with --etcd");
  });
}

std::vector<Method> AllMethods() {
  std::vector<Method> methods = {
      Define<v1::ListWorldsRequest, v1::ListWorldsResponse>(Role::kRead, Shape::kUnary, ListWorlds),
      Read<v1::GetWorldRequest, v1::GetWorldResponse>(),
      Read<v1::GetEntitiesRequest, v1::GetEntitiesResponse>(),
      Read<v1::QueryRequest, v1::QueryResponse>(),
      Abandonable(Role::kRead, &host::Host::Survey),
      Streamed<v1::WatchResponse>(Shape::kWatch, &host::Host::Watch),
      Streamed<v1::SnapshotResponse>(Shape::kDownload, &host::Host::Snapshot),
      Streamed<v1::RecordResponse>(Shape::kDownload, &host::Host::Record),

      Change<v1::SpawnRequest, v1::SpawnResponse>(),
      Change<v1::DespawnRequest, v1::DespawnResponse>(),
      Change<v1::ModifyRequest, v1::ModifyResponse>(),
      Change<v1::MoveRequest, v1::MoveResponse>(),
      Change<v1::UpdateViewersRequest, v1::UpdateViewersResponse>(),
      Change<v1::PinLodRequest, v1::PinLodResponse>(),
      Change<v1::StepRequest, v1::StepResponse>(),
      Change<v1::PauseRequest, v1::PauseResponse>(),
      Change<v1::ResumeRequest, v1::ResumeResponse>(),
      Change<v1::SetClockRequest, v1::SetClockResponse>(),
      Change<v1::ApplyRequest, v1::ApplyResponse>(),

      Change<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(Role::kAdmin),
      Lifetime(&host::Host::CreateWorld),
      Lifetime(&host::Host::DeleteWorld),
      Abandonable(Role::kAdmin, &host::Host::ForkWorld),
      Define<v1::RestoreRequest, v1::RestoreResponse>(Role::kAdmin, Shape::kUpload, Restore),

      OfCluster<v1::ListNodesRequest, v1::ListNodesResponse>(Role::kRead),
      OfCluster<v1::MigrateWorldRequest, v1::MigrateWorldResponse>(Role::kAdmin),
  };
  std::ranges::move(ReflectionMethods(), std::back_inserter(methods));
  return methods;
}

}  // namespace

const Method* FindMethod(std::string_view path) {
  static const std::vector<Method> kMethods = AllMethods();
  const auto found = std::ranges::find(kMethods, path, &Method::path);
  return found != kMethods.end() ? &*found : nullptr;
}

std::string PathOf(std::string_view name_in_tickwell_service) {
  return "/tickwell.v1.TickwellService/" + std::string(name_in_tickwell_service);
}

}  // namespace tickwell::api
