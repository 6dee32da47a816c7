#include "web/site.h"

#include <memory>
#include <string>

namespace tickwell::web {
namespace {

HttpResponse Text(unsigned status, const std::string& line) {
  return {.status = status, .body = line + "\n"};
}

HttpResponse ShowMetrics(const Site& site, const api::Rights& rights) {
  if (!rights.worlds.empty())
    return Text(403, "the metrics show all worlds; use a token that is not confined to some");
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = site.metrics.Render(site.host)};
}

HttpResponse Route(const Site& site, const HttpRequest& request) {
  if (request.path == "/healthz") return Text(200, "ok");
  if (request.path == "/readyz") {
    const Status ready = site.gate.CheckOpen();
    return ready.ok() ? Text(200, "ok") : Text(503, ready.message());
  }
  if (site.needs_client_certificate && !request.has_client_certificate)
    return Text(403, "this server needs a client certificate");
  const auto rights = site.gate.setup().keyring.RightsOf(request.authorization);
  if (!rights.ok()) return Text(401, rights.status().message());
  if (request.path == "/metrics") return ShowMetrics(site, **rights);
  return Text(404, "there is no such page");
}

}  // namespace

void Site::operator()(const HttpRequest& request, const Reply& reply) const {
  reply(Route(*this, request));
}

}  // namespace tickwell::web
