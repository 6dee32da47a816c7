#pragma once

#include <memory>
#include <optional>
#include <string>

#include "api/reloadable.h"
#include "engine/status.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming)
}

namespace tickwell::api {

struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_ca;  // With one, clients need a certificate that it has signed.
};

struct Tls {
  // In PEM, for gRPC.
  std::string certificate;
  std::string key;
  std::string client_ca;
  // For HTTP. It checks a client's certificate, but lets one in that has none, for health checks.
  std::shared_ptr<boost::asio::ssl::context> context;
};

// Null without TLS. New connections take its present value.
using SharedTls = std::shared_ptr<Reloadable<Tls>>;

// Nothing if no file is named. It says what is wrong with them, which gRPC would not.
Result<std::optional<Tls>> LoadTls(const TlsFiles& files);

}  // namespace tickwell::api
