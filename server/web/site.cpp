#include "web/site.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "web/assets.h"
#include "web/browser_rules.h"
#include "web/json_calls.h"

namespace tickwell::web {
namespace {

HttpResponse Text(unsigned status, const std::string& line) {
  return {.status = status, .body = line + "\n"};
}

HttpResponse ShowHealth(const Site& site, const std::string& path) {
  const Status health = path == "/readyz" ? site.check_ready() : Status();
  return health.ok() ? Text(200, "ok") : Text(503, health.message());
}

HttpResponse ShowMetrics(const Site& site, const api::Permissions& permissions) {
  if (!permissions.worlds.empty())
    return Text(403, "the metrics show all worlds; use a token that is not confined to some");
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = site.metrics.Render(site.context, site.usage())};
}

HttpResponse ShowAsset(const std::string& path) {
  static const std::map<std::string_view, std::string> kTypes = {{".html", "text/html"},
                                                                 {".css", "text/css"},
                                                                 {".js", "text/javascript"},
                                                                 {".svg", "image/svg+xml"}};
  const auto asset = std::ranges::find_if(AllAssets(), [&](const Asset& candidate) {
    return "/" + std::string(candidate.name) == (path == "/" ? "/index.html" : path);
  });
  if (asset == AllAssets().end()) return Text(404, "there is no such page");
  return {.content_type = kTypes.at(asset->name.substr(asset->name.rfind('.'))) + "; charset=utf-8",
          .body = std::string(asset->contents)};
}

Result<std::shared_ptr<const api::Permissions>> Reserve(const Site& site,
                                                        const HttpRequest& request) {
  const api::TokenStore& tokens = site.admission.setup().tokens;
  if (site.needs_client_certificate && !request.peer.has_certificate)
    return Status(StatusCode::kPermissionDenied, "this server needs a client certificate");
  TICKWELL_RETURN_IF_ERROR(CheckOrigin(request));
  if (site.address.is_loopback && !tokens.has_tokens() && !site.needs_client_certificate)
    TICKWELL_RETURN_IF_ERROR(CheckHostIsLocal(request, site.address.BareHost()));
  return tokens.PermissionsOf(request.authorization);
}

void Route(const Site& site, const HttpRequest& request, const Reply& reply) {
  constexpr std::string_view kCalls = "/v1/";
  const bool is_call = request.path.starts_with(kCalls);
  if (request.path == "/healthz" || request.path == "/readyz") {
    reply(ShowHealth(site, request.path));
  } else if (const auto permissions = Reserve(site, request); !permissions.ok()) {
    reply(JsonRefusal(permissions.status()));
  } else if (request.method != "GET" && request.method != "HEAD" &&
             !(is_call && request.method == "POST")) {
    reply({.status = 405,
           .body = "this port only reads\n",
           .headers = {{"Allow", is_call ? "GET, HEAD, POST" : "GET, HEAD"}}});
  } else if (is_call) {
    CallWithJson(site.admission, request.path.substr(kCalls.size()), request,
                 site.context.background, reply);
  } else if (request.path == "/metrics") {
    // With many worlds it takes a while, and this thread answers the health checks.
    site.scraper(
        [site, permissions = *permissions, reply] { reply(ShowMetrics(site, *permissions)); });
  } else {
    reply(ShowAsset(request.path));
  }
}

}  // namespace

void Site::operator()(HttpRequest request, const Reply& reply) const {
  request.authorization = AsBearer(request.authorization);
  Route(*this, request, [reply](HttpResponse response) {
    AddSecurityHeaders(response);
    reply(std::move(response));
  });
}

}  // namespace tickwell::web
