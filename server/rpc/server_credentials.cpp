#include "rpc/server_credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include <mutex>
#include <string>
#include <utility>

namespace tickwell::rpc {
namespace {

// gRPC's C++ API can reload only by reading the files itself, and would then take a certificate
// whose key has not arrived yet. Its C API asks before each handshake.
class RenewableCredentials final : public grpc::ServerCredentials {
 public:
  explicit RenewableCredentials(api::SharedTls tls) : tls_(std::move(tls)) {}

  // Tokens are checked by api::Call.
  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto of_clients = tls_->Get()->client_ca.empty()
                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(of_clients, &Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* credentials, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<RenewableCredentials*>(credentials);
    const std::scoped_lock lock(self.mutex_);
    const std::shared_ptr<const api::Tls> tls = self.tls_->Get();
    if (std::exchange(self.given_, tls) == tls) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->certificate.c_str()};
    // gRPC insists on some CA here, even where it never asks a client for a certificate.
    const std::string& ca = tls->client_ca.empty() ? tls->certificate : tls->client_ca;
    *config = grpc_ssl_server_certificate_config_create(ca.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const api::SharedTls tls_;
  std::mutex mutex_;
  std::shared_ptr<const api::Tls> given_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const api::SharedTls& tls) {
  return tls ? std::make_shared<RenewableCredentials>(tls) : grpc::InsecureServerCredentials();
}

}  // namespace tickwell::rpc
