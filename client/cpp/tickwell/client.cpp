#include "tickwell/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <utility>

#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell {
namespace {

using Stub = v1::TickwellService::Stub;

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Despite its name, this is how long a port that never answers is waited for.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 3'000);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3'000);
  // A shell's http_proxy is meant for the web, and would swallow calls to a server next door.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

Status ToStatus(const grpc::Status& status, const ClientOptions& options) {
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::StatusCode::INVALID_ARGUMENT:
      return {StatusCode::kInvalidArgument, message};
    case grpc::StatusCode::NOT_FOUND:
      return {StatusCode::kNotFound, message};
    case grpc::StatusCode::ALREADY_EXISTS:
      return {StatusCode::kAlreadyExists, message};
    case grpc::StatusCode::FAILED_PRECONDITION:
      return {StatusCode::kFailedPrecondition, message};
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return {StatusCode::kResourceExhausted, message};
    case grpc::StatusCode::UNAVAILABLE:
      return Refusal(StatusCode::kUnavailable,
                     "no server answers at {}; start one, or check the address", options.address);
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      return Refusal(StatusCode::kDeadlineExceeded,
                     "the server at {} did not reply within {} ms, and may still carry out the "
                     "call; allow a longer timeout",
                     options.address, options.timeout.count());
    default:
      return Refusal(StatusCode::kInternal, "the call to {} failed with gRPC status {}: {}",
                     options.address, static_cast<int>(status.error_code()), message);
  }
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(ClientOptions options)
      : options_(std::move(options)), stub_(MakeChannel(options_.address)) {}

  template <typename Request, typename Response>
  Result<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                     Response*),
                        const Request& request) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + options_.timeout);
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (!status.ok()) return ToStatus(status, options_);
    return response;
  }

 private:
  ClientOptions options_;
  Stub stub_;
};

Client::Client(ClientOptions options)
    : connection_(std::make_shared<Connection>(std::move(options))) {}

Result<v1::CreateWorldResponse> Client::CreateWorld(const v1::CreateWorldRequest& request) const {
  return connection_->Call(&Stub::CreateWorld, request);
}

Result<v1::DeleteWorldResponse> Client::DeleteWorld(const v1::DeleteWorldRequest& request) const {
  return connection_->Call(&Stub::DeleteWorld, request);
}

Result<v1::ListWorldsResponse> Client::ListWorlds(const v1::ListWorldsRequest& request) const {
  return connection_->Call(&Stub::ListWorlds, request);
}

Result<v1::GetWorldResponse> Client::GetWorld(const v1::GetWorldRequest& request) const {
  return connection_->Call(&Stub::GetWorld, request);
}

Result<v1::SpawnResponse> Client::Spawn(const v1::SpawnRequest& request) const {
  return connection_->Call(&Stub::Spawn, request);
}

Result<v1::DespawnResponse> Client::Despawn(const v1::DespawnRequest& request) const {
  return connection_->Call(&Stub::Despawn, request);
}

Result<v1::ModifyResponse> Client::Modify(const v1::ModifyRequest& request) const {
  return connection_->Call(&Stub::Modify, request);
}

Result<v1::MoveResponse> Client::Move(const v1::MoveRequest& request) const {
  return connection_->Call(&Stub::Move, request);
}

Result<v1::UpdateViewersResponse> Client::UpdateViewers(
    const v1::UpdateViewersRequest& request) const {
  return connection_->Call(&Stub::UpdateViewers, request);
}

Result<v1::PinLodResponse> Client::PinLod(const v1::PinLodRequest& request) const {
  return connection_->Call(&Stub::PinLod, request);
}

Result<v1::StepResponse> Client::Step(const v1::StepRequest& request) const {
  return connection_->Call(&Stub::Step, request);
}

Result<v1::PauseResponse> Client::Pause(const v1::PauseRequest& request) const {
  return connection_->Call(&Stub::Pause, request);
}

Result<v1::ResumeResponse> Client::Resume(const v1::ResumeRequest& request) const {
  return connection_->Call(&Stub::Resume, request);
}

Result<v1::SetClockResponse> Client::SetClock(const v1::SetClockRequest& request) const {
  return connection_->Call(&Stub::SetClock, request);
}

Result<v1::GetEntitiesResponse> Client::GetEntities(const v1::GetEntitiesRequest& request) const {
  return connection_->Call(&Stub::GetEntities, request);
}

Result<v1::QueryResponse> Client::Query(const v1::QueryRequest& request) const {
  return connection_->Call(&Stub::Query, request);
}

Status Client::QueryPages(v1::QueryRequest request,
                          const std::function<bool(const v1::QueryResponse&)>& on_page) const {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const v1::QueryResponse page, Query(request));
    if (!on_page(page) || page.next_page_token().empty()) return {};
    request.set_page_token(page.next_page_token());
  }
}

}  // namespace tickwell
