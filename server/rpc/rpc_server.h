#pragma once

#include <memory>
#include <optional>

#include "api/gate.h"
#include "api/listen_address.h"
#include "api/tls.h"
#include "engine/status.h"

namespace grpc {
class CallbackGenericService;
class Server;
}  // namespace grpc

namespace tickwell::rpc {

// Serves a gate's calls over gRPC. Only health checks go past the gate.
class RpcServer {
 public:
  explicit RpcServer(api::Gate& gate);
  // Waits for the calls under way, so stop the host first to end the long ones.
  ~RpcServer();

  // Returns the address with its real port, which matters if port 0 was asked for.
  Result<api::ListenAddress> Listen(api::ListenAddress address, const std::optional<api::Tls>& tls);

  // What health checks are told.
  void SetServing(bool is_serving);

 private:
  const api::Gate& gate_;
  std::unique_ptr<grpc::CallbackGenericService> service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace tickwell::rpc
