#include "web/site.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "api/call.h"
#include "api/json.h"
#include "web/assets.h"
#include "web/browser_rules.h"
#include "web/codec.h"
#include "web/http.h"
#include "web/protocol.h"
#include "web/serve_call.h"
#include "wire/json.h"
#include "worldfile/message_writer.h"
#include "worldfile/world_file.h"

namespace tickwell::web {
namespace {

constexpr std::string_view kInspectorPath = "/inspector/";

HttpResponse Json(const boost::json::object& object) {
  return {.content_type = "application/json", .body = boost::json::serialize(object)};
}

// What the caller may do, so that the page can say why a control is off.
HttpResponse DescribeAccess(const api::Permissions& permissions, bool has_tokens,
                            bool allows_writes) {
  return Json({{"role", api::kRoleNames[static_cast<std::size_t>(permissions.role)]},
               {"is_confined", !permissions.worlds.empty()},
               {"has_tokens", has_tokens},
               {"allows_writes", allows_writes}});
}

// From a config's JSON to the text of a world file.
HttpResponse PrintConfig(const std::string& json) {
  v1::WorldConfig config;
  if (const Status parsed = api::ParseJson(json, config); !parsed.ok())
    return FrameOutcome(kPlainProtocol, parsed);
  return Json({{"text", worldfile::ToYaml(config)}});
}

// The other way, with the errors and warnings of the text. An unusable one gives no config.
HttpResponse ParseConfig(const std::string& text) {
  const worldfile::WorldFile file = worldfile::ParseWorldFile(text);
  boost::json::array diagnostics;
  for (const worldfile::Diagnostic& each : file.diagnostics) {
    diagnostics.push_back(boost::json::object{{"line", each.mark.line},
                                              {"is_error", each.severity == Severity::kError},
                                              {"message", wire::ToValidUtf8(each.message)}});
  }
  // The config stays as protobuf printed it, since Boost's parser may round a number's last digit.
  return {.content_type = "application/json",
          .body = fmt::format(R"({{"config":{},"diagnostics":{}}})",
                              file.config ? Encode(Codec::kJson, *file.config) : "null",
                              boost::json::serialize(diagnostics))};
}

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

// Null unless the request is for a file of the inspector.
const Asset* AssetFor(const HttpRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") return nullptr;
  const auto asset = std::ranges::find_if(AllAssets(), [&](const Asset& candidate) {
    return "/" + std::string(candidate.name) ==
           (request.path == "/" ? "/index.html" : request.path);
  });
  return asset == AllAssets().end() ? nullptr : &*asset;
}

// The page holds nothing of any world, and asks for a token itself. A browser would keep one that
// it had asked for, so that nobody could sign out.
HttpResponse ShowAsset(const Asset& asset) {
  static const std::map<std::string_view, std::string> kTypes = {{".html", "text/html"},
                                                                 {".css", "text/css"},
                                                                 {".js", "text/javascript"},
                                                                 {".svg", "image/svg+xml"}};
  return {.content_type = kTypes.at(asset.name.substr(asset.name.rfind('.'))) + "; charset=utf-8",
          .body = std::string(asset.contents)};
}

// What the inspector needs beyond the API. These routes change with the page, and are no part of
// the public interface. None reads or changes a world.
void ServeInspectorRoute(const Site& site, const HttpRequest& request,
                         const api::Permissions& permissions, const Reply& reply) {
  const std::string name = request.path.substr(kInspectorPath.size());
  if (name == "access") {
    reply(DescribeAccess(permissions, site.admission.setup().tokens.has_tokens(),
                         site.allows_writes));
  } else if (name == "print" || name == "parse") {
    site.context.background([convert = name == "print" ? PrintConfig : ParseConfig,
                             body = request.body, reply] { reply(convert(body)); });
  } else {
    reply(Text(404, "there is no such page"));
  }
}

// No page has a use for the metrics.
bool IsFromListedOrigin(const Site& site, const HttpRequest& request) {
  return site.origins.contains(request.Header("origin")) && request.path != "/metrics";
}

// Checks all but the token, for every route.
Status CheckCaller(const Site& site, const HttpRequest& request) {
  if (site.needs_client_certificate && !request.peer.has_certificate) {
    // For a page, kUnauthenticated would make a browser ask for a password.
    return {request.path.starts_with(api::kServicePath) ? StatusCode::kUnauthenticated
                                                        : StatusCode::kPermissionDenied,
            "this server needs a client certificate"};
  }
  if (IsFromListedOrigin(site, request)) return {};
  TICKWELL_RETURN_IF_ERROR(CheckOrigin(request));
  if (site.admission.setup().tokens.has_tokens() || site.needs_client_certificate) return {};
  return CheckHost(request, site.address, site.origins);
}

Result<std::shared_ptr<const api::Permissions>> Authenticate(const Site& site,
                                                             const HttpRequest& request) {
  TICKWELL_RETURN_IF_ERROR(CheckCaller(site, request));
  return site.admission.setup().tokens.PermissionsOf(BearerOf(request));
}

awaitable<HttpResponse> ReadAndRoute(const Site* site, Exchange* exchange) {
  constexpr std::size_t kMaxBodyBytes = 1 << 20;
  constexpr std::chrono::seconds kTimeToAnswer(30);
  HttpRequest request = exchange->request();
  if (request.content_length <= kMaxBodyBytes) {
    Result<std::string> body = co_await exchange->Read(kMaxBodyBytes + 1);
    if (!body.ok()) co_return Text(400, body.status().message());
    request.body = *std::move(body);
  }
  if (std::max(request.content_length, request.body.size()) > kMaxBodyBytes)
    co_return Text(413, "the body is past the limit of 1 MiB");
  const std::function<void(Reply)> route = [&](const Reply& reply) { site->Route(request, reply); };
  std::optional<HttpResponse> response =
      co_await AwaitCallback<HttpResponse>(std::chrono::steady_clock::now() + kTimeToAnswer, route);
  co_return std::move(response).value_or(Text(504, "the server is busy; try again later"));
}

awaitable<void> ServePage(const Site* site, Exchange* exchange) {
  HttpResponse response = co_await ReadAndRoute(site, exchange);
  if (response.status == 401)
    response.headers.emplace_back("WWW-Authenticate", ChallengeFor(exchange->request()));
  co_await exchange->Respond(std::move(response));
}

}  // namespace

awaitable<void> Site::operator()(Exchange* exchange) const {
  const HttpRequest& request = exchange->request();
  exchange->AddHeaders(SecurityHeaders());
  if (IsCall(request) && IsFromListedOrigin(*this, request)) {
    exchange->AddHeaders(CorsHeaders(request));
    // A browser sends no token when it asks whether a page may call.
    if (request.method == "OPTIONS") return exchange->Respond({});
  }
  if (!IsCall(request)) return ServePage(this, exchange);
  return ServeCall(exchange, {.admission = admission,
                              .background = context.background,
                              .allows_writes = allows_writes,
                              .authorization = BearerOf(request),
                              .refusal = CheckCaller(*this, request)});
}

void Site::Route(const HttpRequest& request, const Reply& reply) const {
  if (request.path == "/healthz" || request.path == "/readyz") {
    reply(ShowHealth(*this, request.path));
  } else if (const Asset* asset = AssetFor(request);
             asset != nullptr && CheckCaller(*this, request).ok()) {
    reply(ShowAsset(*asset));
  } else if (const auto permissions = Authenticate(*this, request); !permissions.ok()) {
    reply(FrameOutcome(kPlainProtocol, permissions.status()));
  } else if (request.method == "POST" && request.path.starts_with(kInspectorPath)) {
    ServeInspectorRoute(*this, request, **permissions, reply);
  } else if (request.method != "GET" && request.method != "HEAD") {
    reply({.status = 405,
           .body = fmt::format("this route only reads; calls are at {}NAME\n", api::kServicePath),
           .headers = {{"Allow", "GET, HEAD"}}});
  } else if (request.path == "/metrics") {
    // With many worlds it takes a while, and this thread answers the health checks.
    scraper([site = *this, permissions = *permissions, reply] {
      reply(ShowMetrics(site, *permissions));
    });
  } else {
    reply(Text(404, "there is no such page"));
  }
}

}  // namespace tickwell::web
