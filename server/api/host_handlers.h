#pragma once

#include "api/responder.h"
#include "host/host.h"

namespace tickwell::api {

// Has this host's worlds answer the call.
Opened OpenOnHost(host::Host& host, RequestContext& context);

}  // namespace tickwell::api
