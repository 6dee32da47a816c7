#pragma once

#include <memory>

#include "engine/status.h"
#include "host/host.h"
#include "rpc/listen_address.h"

namespace grpc {
class Server;
}

namespace tickwell::rpc {

class Service;

// Serves a host's worlds over gRPC, with health and reflection.
class RpcServer {
 public:
  explicit RpcServer(host::Host& host);
  // Waits for the calls under way, so stop the host first to end the long ones.
  ~RpcServer();

  // Returns the address with its real port, which matters if port 0 was asked for.
  Result<ListenAddress> Listen(const ListenAddress& address);

 private:
  std::unique_ptr<Service> service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace tickwell::rpc
