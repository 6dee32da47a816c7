#include "rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <cstdint>

#include "rpc/service.h"
#include "wire/limits.h"

namespace tickwell::rpc {
namespace {

// How long replies may take to go out, and streams to end, before their connections are closed.
constexpr std::chrono::seconds kShutdownGrace(1);

}  // namespace

RpcServer::RpcServer(host::Host& host) : service_(std::make_unique<Service>(host)) {}

RpcServer::~RpcServer() {
  if (!server_) return;
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

Result<ListenAddress> RpcServer::Listen(const ListenAddress& address) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // By default a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Clients may ping this often, to notice a dead connection under an idle watch.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.SetMaxReceiveMessageSize(wire::kMaxRequestBytes);
  int port = 0;
  builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(service_.get());
  server_ = builder.BuildAndStart();
  if (!server_) {
    return Refusal(StatusCode::kUnavailable,
                   "cannot listen on {}; choose another address with --listen", address.ToString());
  }
  server_->GetHealthCheckService()->SetServingStatus(v1::TickwellService::service_full_name(),
                                                     true);
  return ListenAddress{address.host, static_cast<std::uint16_t>(port)};
}

}  // namespace tickwell::rpc
