#include "web/browser_rules.h"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <cstddef>
#include <string_view>
#include <vector>

#include "api/listen_address.h"
#include "engine/base/names.h"

namespace tickwell::web {
namespace {

// Empty if it is malformed.
std::string DecodeBase64(std::string_view text) {
  const std::vector<unsigned char> encoded(text.begin(), text.end());
  std::vector<unsigned char> decoded(encoded.size());
  const int size =
      EVP_DecodeBlock(decoded.data(), encoded.data(), static_cast<int>(encoded.size()));
  std::string bytes(decoded.begin(), decoded.begin() + std::max(size, 0));
  // Padding comes out as zeros.
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return bytes;
}

}  // namespace

Status CheckOrigin(const HttpRequest& request) {
  const bool is_own_origin = request.origin.empty() || request.origin == "http://" + request.host ||
                             request.origin == "https://" + request.host;
  // A link from elsewhere may lead to the page, but to nothing else.
  const bool is_from_elsewhere =
      request.fetch_site == "cross-site" || request.fetch_site == "same-site";
  if (is_own_origin && (!is_from_elsewhere || request.path == "/")) return {};
  return {StatusCode::kPermissionDenied,
          "Origin: a page from another site may not read this server"};
}

Status CheckHostIsLocal(const HttpRequest& request, const std::string& own_name) {
  const std::size_t end = request.host.ends_with(']') ? std::string::npos : request.host.rfind(':');
  const std::string name = FoldCase(api::ListenAddress{request.host.substr(0, end)}.BareHost());
  boost::system::error_code is_no_number;
  const auto address = boost::asio::ip::make_address(name, is_no_number);
  if (name == "localhost" || name == FoldCase(own_name) || (!is_no_number && address.is_loopback()))
    return {};
  return Refusal(StatusCode::kPermissionDenied,
                 "Host: {} is not this machine; use localhost, or give the server --tokens",
                 Quoted(request.host));
}

std::string AsBearer(const std::string& authorization) {
  constexpr std::string_view kScheme = "basic ";
  if (FoldCase(authorization.substr(0, kScheme.size())) != kScheme) return authorization;
  std::string pair = DecodeBase64(std::string_view(authorization).substr(kScheme.size()));
  // A token in place of the name will do too.
  if (pair.ends_with(':') && pair.find(':') + 1 == pair.size()) pair.pop_back();
  return "Bearer " + pair.substr(pair.find(':') + 1);
}

void AddSecurityHeaders(HttpResponse& response) {
  response.headers.insert(response.headers.end(),
                          {{"Content-Security-Policy",
                            "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
                            "'self'; connect-src 'self'; "
                            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                            "require-trusted-types-for 'script'"},
                           {"Cross-Origin-Resource-Policy", "same-origin"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Referrer-Policy", "same-origin"},
                           {"Cache-Control", "no-store"}});
  if (response.status != 401) return;
  response.headers.emplace_back("WWW-Authenticate",
                                R"(Basic realm="Tickwell: give a token as the password")");
}

}  // namespace tickwell::web
