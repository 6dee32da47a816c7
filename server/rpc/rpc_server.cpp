#include "rpc/rpc_server.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <cstdint>

#include "rpc/call_reactor.h"
#include "wire/limits.h"

namespace tickwell::rpc {
namespace {

// How long replies may take to go out, and streams to end, before their connections are closed.
constexpr std::chrono::seconds kShutdownGrace(1);

// Above the gate's own limit, whose refusal says more than gRPC's.
constexpr int kMostBytesToReceive = 2 * wire::kMaxRequestBytes;

class GateService final : public grpc::CallbackGenericService {
 public:
  explicit GateService(api::Gate& gate) : gate_(gate) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new CallReactor(gate_, *context);
  }

 private:
  api::Gate& gate_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const std::optional<api::Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls->client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_key_cert_pairs = {{tls->key, tls->certificate}};
  options.pem_root_certs = tls->client_ca;
  return grpc::SslServerCredentials(options);
}

void Configure(grpc::ServerBuilder& builder, const calls::Limits& limits) {
  // By default a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Both sides may ping, to notice a dead connection under an idle watch.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.SetMaxReceiveMessageSize(kMostBytesToReceive);
  // For the requests that are still arriving, which the gate can't count yet.
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(limits.queued_size + std::size_t{4} * kMostBytesToReceive));
}

}  // namespace

RpcServer::RpcServer(api::Gate& gate)
    : gate_(gate), service_(std::make_unique<GateService>(gate)) {}

RpcServer::~RpcServer() {
  if (!server_) return;
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

Result<api::ListenAddress> RpcServer::Listen(api::ListenAddress address,
                                             const std::optional<api::Tls>& tls) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  Configure(builder, gate_.setup().limits);
  int port = 0;
  builder.AddListeningPort(address.ToString(), CredentialsOf(tls), &port);
  builder.RegisterCallbackGenericService(service_.get());
  server_ = builder.BuildAndStart();
  if (!server_) {
    return Refusal(StatusCode::kUnavailable,
                   "cannot listen on {}; choose another address with --listen", address.ToString());
  }
  address.port = static_cast<std::uint16_t>(port);
  return address;
}

void RpcServer::SetServing(bool is_serving) {
  if (!server_) return;
  for (const char* service : {"", "tickwell.v1.TickwellService"})
    server_->GetHealthCheckService()->SetServingStatus(service, is_serving);
}

}  // namespace tickwell::rpc
