// What it takes to be safe with browsers, which any site can aim at this port.
#pragma once

#include <string>

#include "engine/status.h"
#include "web/http.h"

namespace tickwell::web {

// Refuses a request that a page from another site made.
Status CheckOrigin(const HttpRequest& request);

// Refuses a Host that is neither loopback nor `own_name`. A site can point its own name at
// 127.0.0.1, and is then of the same origin.
Status CheckHostIsLocal(const HttpRequest& request, const std::string& own_name);

// A browser can ask for a password but not for a bearer token, so Basic's password counts as one.
std::string AsBearer(const std::string& authorization);

void AddSecurityHeaders(HttpResponse& response);

}  // namespace tickwell::web
