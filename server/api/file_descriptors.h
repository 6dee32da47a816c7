// How the process's file descriptors are shared out, so that no number of clients can keep a world
// from its files, or a probe from the health check.
#pragma once

#include <cstddef>

#include "engine/status.h"

namespace tickwell::api {

struct DescriptorBudget {
  // The system always gives the lowest free descriptor. So if gRPC's connections get only those
  // below this number, the rest are left for storage and HTTP, and nothing has to be counted.
  std::size_t grpc_ceiling = 0;
  std::size_t http_connections = 0;
  std::size_t cluster_worlds = 0;  // Each holds a lock.
};

// By the present limit, which `prlimit` can change.
DescriptorBudget BudgetDescriptors();

// Whether a new gRPC connection would be accepted.
Status CheckRoomForConnection();

}  // namespace tickwell::api
