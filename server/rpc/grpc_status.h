#pragma once

#include <grpcpp/support/status.h>

#include "engine/status.h"

namespace tickwell::rpc {

// A message that is too long for a client to accept loses its last lines, and says so.
grpc::Status ToGrpcStatus(const Status& status);

}  // namespace tickwell::rpc
