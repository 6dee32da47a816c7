#pragma once

#include "api/responder.h"
#include "host/host.h"

namespace tickwell::api {

// Returns a responder that serves the call from this host's worlds.
Opened OpenOnHost(host::Host& host, RequestContext& context);

}  // namespace tickwell::api
