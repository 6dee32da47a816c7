#pragma once

#include "host/context.h"
#include "host/registry.h"
#include "tickwell/v1/copies.pb.h"

namespace tickwell::host {

// Starts on the background executor.
void Fork(const Context& context, Registry& registry, const v1::ForkWorldRequest& request,
          v1::ForkWorldResponse& response, const Done& done);

}  // namespace tickwell::host
