#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "api/tls.h"

namespace tickwell::rpc {

// Each new connection gets the certificate that `tls` has by then.
std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const api::SharedTls& tls);

}  // namespace tickwell::rpc
